#pragma once

#include <array>
#include <functional>
#include <list>
#include <memory>

#include "net/socket.hpp"

namespace gale::test {

/// Forwards connections to a loopback port, and cuts each one after a number of bytes, wherever in
/// a frame that is. What either side had sent beyond that is lost.
class CuttingProxy {
 public:
  CuttingProxy(net::EventLoop& loop, int target_port, std::function<std::size_t()> bytes_before_cut)
      : listener_(
            loop, "127.0.0.1", 0,
            [this, &loop, target_port, budget = std::move(bytes_before_cut)](net::Socket caller) {
              const auto pipe = pipes_.insert(pipes_.end(), Pipe{budget()});
              pipe->ends[0] = std::make_unique<net::Socket>(std::move(caller));
              pipe->ends[1] = std::make_unique<net::Socket>(
                  loop, "127.0.0.1", target_port,
                  [this, pipe](bool connected) { start(pipe, connected); });
            }) {}

  int port() const { return listener_.port(); }

 private:
  struct Pipe {
    std::size_t budget;
    std::array<std::unique_ptr<net::Socket>, 2> ends;
    std::array<std::array<char, 4096>, 2> buffers;
  };
  using PipeRef = std::list<Pipe>::iterator;

  void start(PipeRef pipe, bool connected) {
    if (connected) {
      forward(pipe, 0);
      forward(pipe, 1);
    } else {
      pipes_.erase(pipe);
    }
  }

  void forward(PipeRef pipe, std::size_t from) {
    pipe->ends.at(from)->read_some(pipe->buffers.at(from), [this, pipe, from](std::size_t count) {
      count = std::min(count, pipe->budget);
      pipe->budget -= count;
      pipe->ends.at(1 - from)->write({pipe->buffers.at(from).data(), count},
                                     [this, pipe, from, count](bool sent) {
                                       if (sent && count > 0 && pipe->budget > 0) {
                                         forward(pipe, from);
                                       } else {
                                         pipes_.erase(pipe);
                                       }
                                     });
    });
  }

  std::list<Pipe> pipes_;
  net::Listener listener_;
};

}  // namespace gale::test
