#include "base/fd.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace gale {

Fd::~Fd() {
  if (number_ >= 0) ::close(number_);
}

Fd Fd::open(const std::string& path, int flags) {
  Fd fd(::open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (!fd) throw_errno(fmt::format("cannot open '{}'", path));
  return fd;
}

std::pair<Fd, Fd> make_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot make a pipe");
  return {Fd(ends[0]), Fd(ends[1])};
}

bool await_readable(int fd, TimePoint deadline) {
  pollfd watched{.fd = fd, .events = POLLIN};
  for (TimePoint now; (now = steady_now()) < deadline;) {
    const auto patience =
        std::chrono::ceil<std::chrono::milliseconds>(std::min<Duration>(deadline - now, 1h));
    if (::poll(&watched, 1, static_cast<int>(patience.count())) > 0) return true;
  }
  return false;
}

std::string read_all(int fd, std::size_t limit, std::string_view name) {
  return read_all(fd, limit, name, kNever).value();
}

std::optional<std::string> read_all(int fd, std::size_t limit, std::string_view name,
                                    TimePoint deadline) {
  std::string content;
  std::array<char, 1 << 16> buffer{};
  while (await_readable(fd, deadline)) {
    const ssize_t count = TEMP_FAILURE_RETRY(::read(fd, buffer.data(), buffer.size()));
    if (count < 0) throw_errno(fmt::format("cannot read {}", name));
    if (count == 0) return content;
    content.append(buffer.data(), count);
    if (content.size() > limit)
      throw Error(fmt::format("{} is over the limit of {}", name, format_bytes(limit)));
  }
  return std::nullopt;
}

void write_all(int fd, std::string_view bytes, std::string_view name) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(fd, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN) {  // whoever shares the descriptor may have made it non-blocking
      pollfd writable{.fd = fd, .events = POLLOUT};
      ::poll(&writable, 1, -1);
    } else if (errno != EINTR) {
      throw_errno(fmt::format("cannot write to {}", name));
    }
  }
}

bool has_lost_its_reader(int fd) {
  pollfd watched{.fd = fd};
  return ::poll(&watched, 1, 0) == 1;
}

std::size_t read_at(int fd, std::span<char> into, std::uint64_t offset, std::string_view name) {
  const ssize_t count =
      TEMP_FAILURE_RETRY(::pread(fd, into.data(), into.size(), static_cast<off_t>(offset)));
  if (count < 0) throw_errno(fmt::format("cannot read {}", name));
  return count;
}

}  // namespace gale
