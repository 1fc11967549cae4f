#pragma once

#include <functional>
#include <list>
#include <memory>
#include <string>

#include "net/channel.hpp"
#include "transport/link.hpp"

namespace gale::transport {

/// A worker's port. It reads a connection's hello, and nothing more unless that is right.
class Reception {
 public:
  /// Takes the channel and returns true, or leaves it to be refused.
  using Admit = std::function<bool(const Hello&, std::unique_ptr<net::Channel>&)>;

  Reception(LinkContext& context, const std::string& address, std::size_t peers, Admit admit);

  int port() const { return listener_.port(); }
  /// Refuses those that have said nothing for too long.
  void on_heartbeat_period();

 private:
  struct Caller {
    std::unique_ptr<net::Channel> channel;
    int periods = 0;
  };
  using Callers = std::list<Caller>;

  void greet(net::Socket socket);
  void refuse(Callers::iterator caller);

  LinkContext& context_;
  std::size_t max_callers_;
  Admit admit_;
  Callers callers_;  // oldest first
  net::Listener listener_;
};

}  // namespace gale::transport
