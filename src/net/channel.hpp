#pragma once

#include <functional>
#include <initializer_list>
#include <memory>
#include <string_view>

#include "net/socket.hpp"

namespace gale::net {

/// Whole frames over a socket. On the wire a frame is its length, as a little-endian u32, and
/// then its bytes. A handler may destroy the channel.
class Channel {
 public:
  enum class End : std::uint8_t {
    closed,     // between two frames
    cut_off,    // in the middle of a frame
    oversized,  // the peer announced a frame over the limit
  };

  struct Handlers {
    /// The view dies when the call returns.
    std::function<void(std::string_view)> on_frame;
    /// The last call of any handler. Frames that arrived whole come first.
    std::function<void(End)> on_end;
    /// Optional: the kernel has taken all that was sent.
    std::function<void()> on_sent;
    /// Optional: the frames that arrived together have all been handled.
    std::function<void()> on_batch;
  };

  Channel(Socket socket, std::size_t max_frame_bytes, Handlers handlers);
  ~Channel();
  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;

  /// For a connection that changes hands, as after a handshake. Applies from the next frame.
  void reassign(std::size_t max_frame_bytes, Handlers handlers);

  /// Copies the parts, as one frame, into the queue that `flush` sends.
  void queue(std::initializer_list<std::string_view> parts);
  void flush();
  void send(std::string_view frame);

  /// Queued or being written. The queue has no limit of its own.
  std::size_t unsent_bytes() const;
  std::uint64_t received_bytes() const;

 private:
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

}  // namespace gale::net
