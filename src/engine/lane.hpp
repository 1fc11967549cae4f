#pragma once

#include <atomic>
#include <cstdint>
#include <string_view>

#include "engine/chunk_pool.hpp"
#include "gale/detail/lane_writer.hpp"
#include "gale/metrics.hpp"

namespace gale::engine {

/// A queue of records with one writer and one reader: a chain of chunks, and no chunk before the
/// first record.
///
/// The reader bounds it by *granting* a total number of bytes. A writer that has any credit left
/// may write one more record of any size, so no record is too large for the lane.
class Lane : public detail::LaneWriter {
 public:
  static constexpr std::int64_t kUnlimited = std::int64_t{1} << 62;

  struct Setup {
    ChunkPool* pool;
    std::size_t chunk_bytes;
    detail::BellPush* reader;
    detail::BellPush* writer;  // rung when credit comes that it has asked for
    std::int64_t first_grant;
  };

  explicit Lane(const Setup& setup);
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  ~Lane();

  // For the writer.

  std::int64_t written() const;
  /// Negative once overdrawn.
  std::int64_t credit() const { return granted_.load() - written(); }
  /// Has the next grant ring the writer. Look at `credit` after this, not before.
  void ask_for_credit() {
    if (!credit_wanted_.load()) credit_wanted_.store(true);
  }
  /// Tells the reader that the writer had to look further afield for credit.
  void note_overflow() {
    if (!overflowed_.load(std::memory_order_relaxed))
      overflowed_.store(true, std::memory_order_relaxed);
  }
  /// Room for a record, whatever the credit.
  char* reserve(std::size_t size) {
    char* const at = try_reserve(size);
    return at != nullptr ? at : extend(size);
  }
  void write(std::string_view records);
  /// Before the writer sleeps: tells whether it has written since the last call.
  bool settle();
  void ring_reader() { reader_->ring(); }

  // For the reader.

  /// Whole records, as many as lie together. They stay valid until the next call.
  std::string_view peek();
  void consume(std::size_t bytes) {
    cursor_ += bytes;
    consumed_.add(bytes);
  }
  /// Lets the writer run `window` bytes ahead. Small gains wait, to save wake-ups.
  void keep_window(std::int64_t window) {
    if (consumed() + (window / 2) > granted()) grant(consumed() + window);
  }
  void grant(std::int64_t total);
  bool take_overflow() {
    return overflowed_.load(std::memory_order_relaxed) && overflowed_.exchange(false);
  }

  // For any thread.

  std::int64_t consumed() const { return static_cast<std::int64_t>(consumed_.value()); }
  std::int64_t granted() const { return granted_.load(); }

 private:
  char* extend(std::size_t size);
  char* start_chunk(std::size_t size);

  // The writer's line, shared with the base class.
  Chunk* tail_;
  std::int64_t before_tail_ = 0;
  std::int64_t last_rung_at_ = 0;
  std::int64_t last_settled_at_ = 0;
  std::size_t chunk_bytes_;

  alignas(detail::kCacheLine) Chunk* head_;
  char* cursor_;
  Counter consumed_;
  std::atomic<std::int64_t> granted_;
  std::atomic<bool> credit_wanted_{false};
  std::atomic<bool> overflowed_{false};
  detail::BellPush* writer_;
  ChunkPool* pool_;

  Chunk stub_;  // empty, and first in the chain
};

}  // namespace gale::engine
