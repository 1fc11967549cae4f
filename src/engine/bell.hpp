#pragma once

#include <functional>

#include "base/clock.hpp"
#include "gale/detail/lane_writer.hpp"

namespace gale::engine {

/// How a reader of lanes sleeps and is woken.
///
/// A *cold* reader sleeps until it is rung, so writers ring after every record. A *hot* one looks
/// again after a nap, so they pay one load per record. A ring sticks until the reader rises, and
/// it looks at its lanes after that, so none is lost.
class Bell : public detail::BellPush {
 public:
  /// Makes the reader hot or cold by the rate of the records that it has read.
  void note_records(std::size_t count, TimePoint now);

  /// After so few records, waiting for more is cheaper than looking again.
  bool is_thin(std::size_t records) const { return records < (hot_ ? kThinSweep : 1); }

  /// The latest that the reader may look at its lanes again.
  TimePoint wake_time(TimePoint deadline, TimePoint now, Duration nap) const {
    return hot_ ? std::min(deadline, now + nap) : deadline;
  }

  void sleep(TimePoint deadline);

  /// For a reader that sleeps in an event loop: a ring after `doze` calls `waker`, once.
  /// Set it before any writer runs.
  void set_waker(std::function<void()> waker) { waker_ = std::move(waker); }
  /// False if it has been rung already.
  bool doze() { return (state_.fetch_or(kAsleep) & kRung) == 0; }
  void rise() { state_ &= kCold; }

 private:
  friend class BellPush;

  static constexpr std::size_t kHotRecordsPerWindow = 32;
  static constexpr Duration kWindow = 1ms;
  static constexpr std::size_t kThinSweep = 64;

  void turn_cold();

  std::function<void()> waker_;
  alignas(detail::kCacheLine) bool hot_ = false;
  TimePoint window_start_;
  std::size_t window_records_ = 0;
};

}  // namespace gale::engine
