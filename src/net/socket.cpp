#include "net/socket.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>

#include <array>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/ip/tcp.hpp>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "net/asio_loop.hpp"

namespace gale::net {
namespace {

using asio::ip::tcp;
using Stream = asio::generic::stream_protocol;

// A child process that inherited a socket would keep its peer from seeing us die.
void keep_from_children(int fd) { ::fcntl(fd, F_SETFD, FD_CLOEXEC); }

void set_up_tcp(Stream::socket& socket) {
  ErrorCode ignored;  // a connection that is already broken fails its first read
  std::ignore = socket.set_option(tcp::no_delay(true), ignored);
  keep_from_children(socket.native_handle());
}

}  // namespace

struct Socket::Impl {
  Stream::socket socket;
};

Socket::Socket(EventLoop& loop, Fd connected)
    : impl_(std::make_shared<Impl>(
          Impl{{loop.impl().context, Stream(AF_UNIX, 0), connected.release()}})) {
  keep_from_children(impl_->socket.native_handle());
}

Socket::Socket(EventLoop& loop, const std::string& address, int port,
               std::function<void(bool)> done)
    : impl_(std::make_shared<Impl>(Impl{Stream::socket(loop.impl().context)})) {
  const tcp::endpoint peer(asio::ip::make_address(address), static_cast<std::uint16_t>(port));
  impl_->socket.async_connect(
      peer, while_alive(impl_, [done = std::move(done)](Impl& self, const ErrorCode& error) {
        if (!error) set_up_tcp(self.socket);
        done(!error);
      }));
}

void Socket::read_some(std::span<char> into, std::function<void(std::size_t)> done) {
  impl_->socket.async_read_some(
      asio::buffer(into.data(), into.size()),
      while_alive(impl_, [done = std::move(done)](Impl&, const ErrorCode& error,
                                                  std::size_t count) { done(error ? 0 : count); }));
}

void Socket::write(std::span<const char> bytes, std::function<void(bool)> done) {
  // Asio's own loop would cut the bytes into 64 KiB writes, and outlive the socket.
  impl_->socket.async_write_some(
      asio::buffer(bytes.data(), bytes.size()),
      [weak = std::weak_ptr(impl_), bytes, done = std::move(done)](const ErrorCode& error,
                                                                   std::size_t count) mutable {
        auto alive = weak.lock();
        if (!alive) return;
        if (error || count == bytes.size()) {
          done(!error);
        } else {
          Socket(std::move(alive)).write(bytes.subspan(count), std::move(done));
        }
      });
}

struct Listener::Impl : std::enable_shared_from_this<Impl> {
  Impl(EventLoop& loop, const tcp::endpoint& local, std::function<void(Socket)> handler)
      : acceptor(loop.impl().context, local),
        on_accept(std::move(handler)),
        retry(loop, [this] { await(); }) {
    keep_from_children(acceptor.native_handle());
  }

  void await() {
    acceptor.async_accept(
        while_alive(shared_from_this(), [](Impl& self, const ErrorCode& error, tcp::socket peer) {
          if (error) {  // out of descriptors, most likely, and trying at once would spin
            self.retry.set(steady_now() + 100ms);
            return;
          }
          self.await();
          auto accepted = std::make_shared<Socket::Impl>(Socket::Impl{std::move(peer)});
          set_up_tcp(accepted->socket);
          self.on_accept(Socket(std::move(accepted)));
        }));
  }

  tcp::acceptor acceptor;
  std::function<void(Socket)> on_accept;
  Timer retry;
};

Listener::Listener(EventLoop& loop, const std::string& address, int port,
                   std::function<void(Socket)> on_accept) {
  try {
    const tcp::endpoint local(asio::ip::make_address(address), static_cast<std::uint16_t>(port));
    impl_ = std::make_shared<Impl>(loop, local, std::move(on_accept));
  } catch (const boost::system::system_error& error) {
    throw Error(fmt::format("cannot listen on {}:{}: {}", address, port, error.code().message()));
  }
  impl_->await();
}

int Listener::port() const { return impl_->acceptor.local_endpoint().port(); }

std::pair<Fd, Fd> socket_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw_errno("cannot make a socket pair");
  }
  return {Fd(ends[0]), Fd(ends[1])};
}

}  // namespace gale::net
