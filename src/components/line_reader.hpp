#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gale::components {

/// Reads bytes at an offset. Returns 0 at the end, and nothing if the bytes have yet to come.
using ReadAt = std::function<std::optional<std::size_t>(std::span<char>, std::uint64_t)>;

struct Line {
  enum class Status : std::uint8_t { found, not_yet, ended };

  Status status;
  std::uint64_t offset = 0;
  /// Without its LF or CRLF, or a byte order mark. Valid until the next call of its reader.
  std::string_view text;
};

/// One task's share of a file's lines.
///
/// The file is cut into blocks, which the tasks own in turn, and a line belongs to the block in
/// which it starts. That needs no size, so it also works for a file that is still growing.
class LineReader {
 public:
  static constexpr std::uint64_t kBlockBytes = 256 << 10;

  /// Errors call the file `name`.
  LineReader(ReadAt read, std::string name, int share, int shares);

  /// Throws `Error` for a line over the limit of a tuple, and for UTF-16.
  Line next();

  /// Every line of this share that starts before it has been read.
  std::uint64_t position() const { return position_; }
  void seek(std::uint64_t position);
  /// The line that is known to start at `offset`.
  Line at(std::uint64_t offset);

 private:
  Line::Status find_line_start();
  Line::Status find_newline(std::uint64_t keep_from, std::uint64_t limit);
  Line::Status fill(std::uint64_t keep_from);
  void enter_own_block();
  std::string_view without_byte_order_mark(std::string_view text) const;
  [[noreturn]] void refuse_long_line() const;

  ReadAt read_;
  std::string name_;
  std::uint64_t share_;
  std::uint64_t shares_;

  std::uint64_t position_ = 0;
  bool at_line_start_ = true;
  std::uint64_t block_end_ = 0;
  std::uint64_t scanned_ = 0;  // the search for a newline has come this far

  std::vector<char> buffer_;
  std::uint64_t buffer_begin_ = 0;  // offsets in the file
  std::uint64_t buffer_end_ = 0;
};

}  // namespace gale::components
