#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "base/text.hpp"
#include "components/input_files.hpp"
#include "components/line_reader.hpp"
#include "components/retries.hpp"
#include "gale/components.hpp"

namespace gale {

using components::Line;
using components::LineReader;

/// A line's id is its number in this task's life. Only its offset is kept: a replay reads it again.
class LineSpout::Reading {
 public:
  Reading(Context& context, const File& file)
      : name_(components::title_of_input(file.path)),
        split_(fmt::format("{}/{}", context.task_index() + 1, context.task_count())),
        lines_(std::bind_front(&Reading::read, this), name_, context.task_index(),
               context.task_count()),
        replays_(std::bind_front(&Reading::read, this), name_, 0, 1),
        retries_(context, std::bind_front(&Reading::describe, this)) {
    const FileLocation location = context.locate(file);
    fd_ = Fd::open(location.path, location.streamed ? O_RDWR : O_RDONLY);
    if (!location.streamed) return;
    spool_.emplace(fd_.get(), context.task_index(), context.task_count(),
                   [&context] { context.wake(); });
    lines_.seek(spool_->released());
  }

  Next next(SpoutOutput& out) {
    if (retries_.is_waiting() && replay(out)) return Next::more();
    const bool may_read = !retries_.is_swamped() && offsets_.size() < kMaxLinesAhead;
    const Line line = may_read ? lines_.next() : Line{Line::Status::not_yet};
    if (line.status == Line::Status::found) {
      offsets_.push_back(line.offset);
      out.emit(next_id_++, line.text);
      return Next::more();
    }
    if (const auto wait = retries_.wait()) return Next::after(*wait);
    return line.status == Line::Status::ended ? Next::done() : Next::idle();
  }

  void ack(MessageId id) {
    retries_.on_ack(id);
    offset_of(id) = kAcked;
    for (; oldest_id_ != next_id_ && offsets_.front() == kAcked; ++oldest_id_) offsets_.pop_front();
    if (spool_) spool_->release(acked_offset());
  }

  void fail(MessageId id, const Failure& why) { retries_.on_fail(id, why); }

  Positions positions() const { return {{split_, static_cast<std::int64_t>(acked_offset())}}; }

  void seek(const Positions& positions) {
    const auto known = positions.find(split_);
    if (known == positions.end()) return;
    lines_.seek(std::max<std::uint64_t>(known->second, lines_.position()));
  }

 private:
  static constexpr std::uint64_t kAcked = UINT64_MAX;
  static constexpr std::size_t kMaxLinesAhead = 8'000'000;

  std::optional<std::size_t> read(std::span<char> into, std::uint64_t offset) {
    if (!spool_) return read_at(fd_.get(), into, offset, name_);
    spool_->release(acked_offset());  // a task that only passes over a long line acks nothing
    return spool_->read(into, offset, name_);
  }

  bool replay(SpoutOutput& out) {
    const auto due = retries_.take_due();
    if (!due) return false;
    const Line line = replays_.at(offset_of(due->id));
    if (line.status != Line::Status::found) {
      throw Error(fmt::format("{} has become shorter, so a line cannot be replayed", name_));
    }
    if (due->dead_reason) {
      const std::string_view fitting =
          line.text.substr(0, kMaxTupleBytes - due->dead_reason->size());
      out.stream(kDeadLetters).emit(due->id, fitting, *due->dead_reason);
    } else {
      out.emit(due->id, line.text);
    }
    return true;
  }

  std::uint64_t& offset_of(MessageId id) { return offsets_[id - oldest_id_]; }

  std::uint64_t acked_offset() const {
    return offsets_.empty() ? lines_.position() : offsets_.front();
  }

  std::string describe(MessageId id) {
    const std::uint64_t offset = offset_of(id);
    if (spool_) return fmt::format("the line at byte {} of {}", format_count(offset), name_);
    std::uint64_t number = 1;
    for (Line line = replays_.at(0); line.status == Line::Status::found && line.offset < offset;
         line = replays_.next()) {
      ++number;
    }
    return fmt::format("line {} of {}", format_count(number), name_);
  }

  std::string name_;
  std::string split_;
  Fd fd_;
  std::optional<components::SpoolReader> spool_;
  LineReader lines_;
  LineReader replays_;
  components::Retries retries_;
  // From the oldest line that is not acked.
  std::deque<std::uint64_t> offsets_;
  MessageId oldest_id_ = 0;
  MessageId next_id_ = 0;
};

LineSpout::LineSpout(File file) : file_(std::move(file)) {}
LineSpout::~LineSpout() = default;

void LineSpout::declare(SpoutBuilder& spout) {
  const Field line{"line", Type::string};
  spout.bounded().emits(line).stream(kDeadLetters, {line, {"reason", Type::string}});
}

void LineSpout::open(Context& context) { reading_ = std::make_unique<Reading>(context, file_); }
Next LineSpout::next(SpoutOutput& out) { return reading_->next(out); }
void LineSpout::ack(MessageId id) { reading_->ack(id); }
void LineSpout::fail(MessageId id, const Failure& why) { reading_->fail(id, why); }
Positions LineSpout::positions() const { return reading_->positions(); }
void LineSpout::seek(const Positions& positions) { reading_->seek(positions); }

}  // namespace gale
