#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "gale/basics.hpp"

namespace gale {

/// Owns a file descriptor.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int number) : number_(number) {}
  Fd(Fd&& other) noexcept : number_(other.release()) {}
  Fd& operator=(Fd&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Fd();

  /// Opens with close-on-exec. Throws `Error`, naming the path.
  static Fd open(const std::string& path, int flags);

  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_ = -1;
};

/// The end to read and the end to write, both close-on-exec.
std::pair<Fd, Fd> make_pipe();

/// Returns false if the deadline comes first.
bool await_readable(int fd, TimePoint deadline);

/// Reads until the end. Throws `Error`, calling the file `name`, if there is more than `limit`.
std::string read_all(int fd, std::size_t limit, std::string_view name);
/// Returns nothing if the deadline comes first.
std::optional<std::string> read_all(int fd, std::size_t limit, std::string_view name,
                                    TimePoint deadline);

/// Writes all of `bytes`, however long that takes. An `Error` calls the file `name`.
void write_all(int fd, std::string_view bytes, std::string_view name);

/// Whether `fd` is a pipe or socket that nobody reads any more.
bool has_lost_its_reader(int fd);

/// Reads at `offset`, and returns 0 only at the end of the file. An `Error` calls it `name`.
std::size_t read_at(int fd, std::span<char> into, std::uint64_t offset, std::string_view name);

}  // namespace gale
