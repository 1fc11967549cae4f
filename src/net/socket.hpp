#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "base/fd.hpp"
#include "net/event_loop.hpp"

namespace gale::net {

/// One end of a byte stream. At most one read and one write may be under way, and their buffers
/// must last until the handler runs or the socket is destroyed.
class Socket {
 public:
  /// Takes over a connected Unix socket.
  Socket(EventLoop& loop, Fd connected);
  /// Starts a TCP connection to a numeric address. Use the socket once `done` has said true.
  Socket(EventLoop& loop, const std::string& address, int port, std::function<void(bool)> done);

  /// `done` gets the number of bytes, or 0 if the stream has ended or broken.
  void read_some(std::span<char> into, std::function<void(std::size_t)> done);
  /// `done` gets false if the stream has broken.
  void write(std::span<const char> bytes, std::function<void(bool)> done);

 private:
  friend class Listener;
  struct Impl;
  explicit Socket(std::shared_ptr<Impl> impl) : impl_(std::move(impl)) {}

  std::shared_ptr<Impl> impl_;
};

/// Accepts TCP connections.
class Listener {
 public:
  /// Port 0 takes any free one. Throws `Error` if the address cannot be bound.
  Listener(EventLoop& loop, const std::string& address, int port,
           std::function<void(Socket)> on_accept);

  int port() const;

 private:
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

/// Two connected Unix sockets, both close-on-exec.
std::pair<Fd, Fd> socket_pair();

}  // namespace gale::net
