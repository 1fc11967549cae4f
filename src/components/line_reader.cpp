#include "components/line_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "base/text.hpp"
#include "gale/basics.hpp"

namespace gale::components {
namespace {

using Status = Line::Status;

constexpr std::size_t kReadBytes = 64 << 10;
constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";
constexpr std::uint64_t kMaxRawLineBytes = kMaxTupleBytes + kUtf8Mark.size() + 2;

}  // namespace

LineReader::LineReader(ReadAt read, std::string name, int share, int shares)
    : read_(std::move(read)), name_(std::move(name)), share_(share), shares_(shares) {
  enter_own_block();
}

void LineReader::seek(std::uint64_t position) {
  position_ = position;
  at_line_start_ = position == 0;
  enter_own_block();
}

Line LineReader::at(std::uint64_t offset) {
  position_ = offset;
  at_line_start_ = true;
  enter_own_block();
  return next();
}

void LineReader::enter_own_block() {
  const std::uint64_t block = position_ / kBlockBytes;
  const std::uint64_t own = block + ((share_ + shares_ - (block % shares_)) % shares_);
  if (own != block) {
    position_ = own * kBlockBytes;
    at_line_start_ = false;
  }
  block_end_ = (own + 1) * kBlockBytes;
  scanned_ = at_line_start_ ? position_ : position_ - 1;
}

Line LineReader::next() {
  if (!at_line_start_) {
    if (const Status status = find_line_start(); status != Status::found) return {status};
  }
  const Status status = find_newline(position_, position_ + kMaxRawLineBytes);
  if (status == Status::not_yet) return {status};
  if (scanned_ == position_ + kMaxRawLineBytes) refuse_long_line();

  std::string_view text(buffer_.data() + (position_ - buffer_begin_), scanned_ - position_);
  if (position_ == 0) text = without_byte_order_mark(text);
  if (status == Status::ended && text.empty()) return {status};
  if (text.ends_with('\r')) text.remove_suffix(1);
  if (text.size() > kMaxTupleBytes) refuse_long_line();

  const Line line{Status::found, position_, text};
  position_ = status == Status::ended ? scanned_ : ++scanned_;
  if (position_ >= block_end_) enter_own_block();
  return line;
}

Status LineReader::find_line_start() {
  while (!at_line_start_) {
    const Status status = find_newline(scanned_, block_end_ - 1);
    if (status != Status::found) return status;
    at_line_start_ = scanned_ < block_end_ - 1;
    position_ = scanned_ + 1;
    enter_own_block();
  }
  return Status::found;
}

// Leaves `scanned_` at a newline or at `limit`, both of which count as found, or at the end.
Status LineReader::find_newline(std::uint64_t keep_from, std::uint64_t limit) {
  while (scanned_ < limit) {
    if (keep_from < buffer_begin_ || scanned_ >= buffer_end_) {
      if (const Status status = fill(keep_from); status != Status::found) return status;
    }
    const char* const from = buffer_.data() + (scanned_ - buffer_begin_);
    const std::size_t count = std::min(buffer_end_, limit) - scanned_;
    const auto* newline = static_cast<const char*>(std::memchr(from, '\n', count));
    scanned_ += newline != nullptr ? newline - from : count;
    if (newline != nullptr) break;
  }
  return Status::found;
}

Status LineReader::fill(std::uint64_t keep_from) {
  if (keep_from < buffer_begin_ || keep_from > buffer_end_) buffer_begin_ = buffer_end_ = keep_from;
  const std::size_t kept = buffer_end_ - keep_from;
  if (keep_from != buffer_begin_) {
    std::memmove(buffer_.data(), buffer_.data() + (keep_from - buffer_begin_), kept);
    buffer_begin_ = keep_from;
  }
  buffer_.resize(kept + kReadBytes);
  if (buffer_.capacity() > buffer_.size() * 8) buffer_.shrink_to_fit();  // after a huge line

  const std::optional<std::size_t> count = read_(std::span(buffer_).subspan(kept), buffer_end_);
  if (!count) return Status::not_yet;
  buffer_end_ += *count;
  return *count == 0 ? Status::ended : Status::found;
}

std::string_view LineReader::without_byte_order_mark(std::string_view text) const {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw Error(
        fmt::format("{} is in UTF-16; convert it to UTF-8 first, with iconv for instance", name_));
  }
  return text.starts_with(kUtf8Mark) ? text.substr(kUtf8Mark.size()) : text;
}

void LineReader::refuse_long_line() const {
  throw Error(fmt::format("the line at byte {} of {} is over the limit of {} for a tuple",
                          format_count(position_), name_, format_bytes(kMaxTupleBytes)));
}

}  // namespace gale::components
