#pragma once

// Private to this folder: the one header that shows Asio.

#include <boost/asio/io_context.hpp>
#include <memory>

#include "net/event_loop.hpp"

namespace gale::net {

namespace asio = boost::asio;
using ErrorCode = boost::system::error_code;

struct EventLoop::Impl {
  asio::io_context context{1};
};

/// A completion handler that calls `handler(*owner, results...)` unless the owner is gone.
template <class Owner>
auto while_alive(const std::shared_ptr<Owner>& owner, auto handler) {
  return [weak = std::weak_ptr(owner), handler = std::move(handler)](auto&&... results) mutable {
    if (const auto alive = weak.lock())
      handler(*alive, std::forward<decltype(results)>(results)...);
  };
}

}  // namespace gale::net
