#include "net/channel.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <string>
#include <vector>

namespace gale::net {
namespace {

static_assert(std::endian::native == std::endian::little);

using Length = std::uint32_t;

constexpr std::size_t kFirstBufferBytes = 4 << 10;
constexpr std::size_t kBusyBufferBytes = 256 << 10;
// A buffer that one large frame has grown past this is given back.
constexpr std::size_t kKeptBufferBytes = 4 << 20;

}  // namespace

struct Channel::Impl : std::enable_shared_from_this<Impl> {
  Impl(Socket connected, std::size_t limit, Handlers first)
      : socket(std::move(connected)),
        max_frame_bytes(limit),
        handlers(std::make_shared<Handlers>(std::move(first))) {}

  void read() {
    socket.read_some(std::span(input).subspan(filled), [this](std::size_t count) {
      const auto keep_alive = shared_from_this();
      if (count == 0) return end(filled == 0 ? End::closed : End::cut_off);
      received += count;
      filled += count;
      deliver_frames();
      if (open) notify(&Handlers::on_batch);
      if (open) read();
    });
  }

  void deliver_frames() {
    const bool was_full = filled == input.size();
    std::string_view rest(input.data(), filled);
    std::size_t needed = 0;
    while (open && rest.size() >= sizeof(Length)) {
      Length length = 0;
      std::memcpy(&length, rest.data(), sizeof length);
      if (length > max_frame_bytes) return end(End::oversized);
      if (rest.size() < sizeof length + length) {
        needed = sizeof length + length;
        break;
      }
      notify(&Handlers::on_frame, rest.substr(sizeof length, length));
      rest.remove_prefix(sizeof length + length);
    }
    if (rest.size() != filled) std::memmove(input.data(), rest.data(), rest.size());
    filled = rest.size();
    fit_input(needed, was_full);
  }

  void fit_input(std::size_t needed, bool was_full) {
    if (needed > input.size()) {
      input.resize(needed);
    } else if (was_full && input.size() < kBusyBufferBytes) {
      input.resize(input.size() * 2);
    } else if (input.size() > kKeptBufferBytes && std::max(needed, filled) < kBusyBufferBytes) {
      input.resize(kBusyBufferBytes);
      input.shrink_to_fit();
    }
  }

  void write() {
    if (!writing.empty() || queued.empty()) return;
    writing.swap(queued);
    socket.write(writing, [this](bool written) {
      const auto keep_alive = shared_from_this();
      // The read sees the break too, after the frames that are still to be had.
      if (!written) return;
      writing.clear();
      if (writing.capacity() > kKeptBufferBytes) writing.shrink_to_fit();
      write();
      if (open && writing.empty()) notify(&Handlers::on_sent);
    });
  }

  void end(End how) {
    open = false;
    notify(&Handlers::on_end, how);
  }

  void notify(auto handler, auto... arguments) {
    const auto current = handlers;  // the call may replace them
    if (const auto& call = (*current).*handler) call(arguments...);
  }

  Socket socket;
  std::size_t max_frame_bytes;
  std::shared_ptr<Handlers> handlers;
  bool open = true;
  std::vector<char> input = std::vector<char>(kFirstBufferBytes);
  std::size_t filled = 0;
  std::uint64_t received = 0;
  std::string queued;
  std::string writing;
};

Channel::Channel(Socket socket, std::size_t max_frame_bytes, Handlers handlers)
    : impl_(std::make_shared<Impl>(std::move(socket), max_frame_bytes, std::move(handlers))) {
  impl_->read();
}

Channel::~Channel() { impl_->open = false; }

void Channel::reassign(std::size_t max_frame_bytes, Handlers handlers) {
  impl_->max_frame_bytes = max_frame_bytes;
  impl_->handlers = std::make_shared<Handlers>(std::move(handlers));
}

void Channel::queue(std::initializer_list<std::string_view> parts) {
  Length length = 0;
  for (const std::string_view part : parts) length += static_cast<Length>(part.size());
  impl_->queued.append(reinterpret_cast<const char*>(&length), sizeof length);
  for (const std::string_view part : parts) impl_->queued += part;
}

void Channel::flush() { impl_->write(); }

void Channel::send(std::string_view frame) {
  queue({frame});
  flush();
}

std::size_t Channel::unsent_bytes() const { return impl_->queued.size() + impl_->writing.size(); }

std::uint64_t Channel::received_bytes() const { return impl_->received; }

}  // namespace gale::net
