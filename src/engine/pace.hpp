#pragma once

#include <algorithm>
#include <cstdint>

#include "base/clock.hpp"

namespace gale::engine {

/// Learns how fast a component is, so that limits in time can be kept as counts of calls or
/// bytes, with no look at the clock per tuple.
class Pace {
 public:
  void record(std::size_t calls, std::size_t bytes, Duration elapsed) {
    const auto nanos = static_cast<double>(std::max<Duration::rep>(elapsed.count(), 1));
    const double fit = static_cast<double>(calls) * kBatchNanos / nanos;
    // Growth is gradual, for the first tuples may be the easy ones.
    const double most = std::min(kMaxBatch, static_cast<double>(batch_) * 4);
    batch_ = static_cast<std::size_t>(std::clamp(fit, 1.0, most));

    const double kept = std::max(0.0, 1 - (nanos / kMemoryNanos));
    bytes_ = (bytes_ * kept) + static_cast<double>(bytes);
    nanos_ = (nanos_ * kept) + nanos;
    seen_bytes_ += static_cast<double>(bytes);
  }

  /// The calls to make before looking at the clock, the timers and the other lanes again.
  std::size_t batch() const { return batch_; }

  /// The input that the component gets through in `time`, or less while little has been seen.
  std::int64_t bytes_in(Duration time) const {
    const double expected = bytes_ * static_cast<double>(time.count()) / nanos_;
    return static_cast<std::int64_t>(std::min({expected, seen_bytes_ * 8, 1e12}));
  }

 private:
  static constexpr double kBatchNanos = 100e3;
  static constexpr double kMaxBatch = 4096;
  static constexpr double kMemoryNanos = 200e6;

  std::size_t batch_ = 1;
  double bytes_ = 0;
  double nanos_ = 1;
  double seen_bytes_ = 0;
};

}  // namespace gale::engine
