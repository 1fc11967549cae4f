#pragma once

// The writer's side of a lane, as far as `emit` inlines it. The rest is in src/engine/lane.hpp.

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace gale::detail {

inline constexpr std::size_t kCacheLine = 64;

/// What a writer sees of its reader's bell.
class alignas(kCacheLine) BellPush {
 public:
  /// A hot reader looks at its lanes after every nap, so only a cold one needs a ring.
  void after_commit() {
    std::atomic_signal_fence(std::memory_order_seq_cst);  // Bell::turn_cold has the other half
    if ((state_.load(std::memory_order_relaxed) & kCold) != 0) ring();
  }

  /// Ends the reader's sleep, or its next one. Safe from any thread.
  void ring();

 protected:
  static constexpr std::uint32_t kCold = 1;
  static constexpr std::uint32_t kAsleep = 2;
  static constexpr std::uint32_t kRung = 4;

  std::atomic<std::uint32_t> state_{kCold};
};

class alignas(kCacheLine) LaneWriter {
 public:
  /// Room for a record, or null if the chunk or the credit has run out.
  char* try_reserve(std::size_t size) {
    char* const at = committed_.load(std::memory_order_relaxed);
    return size <= static_cast<std::size_t>(limit_ - at) ? at : nullptr;
  }

  /// Shows the reader all before `end` at once: there is no batch to flush.
  void commit(char* end) {
    committed_.store(end, std::memory_order_release);
    reader_->after_commit();
  }

 protected:
  std::atomic<char*> committed_{nullptr};
  char* limit_ = nullptr;
  BellPush* reader_ = nullptr;
};

}  // namespace gale::detail
