#pragma once

// A metric belongs to one task: only its thread may write, and any thread may read.

#include <array>
#include <atomic>
#include <cstdint>

namespace gale {

class Counter {
 public:
  void add(std::uint64_t amount = 1) { count_.store(value() + amount, std::memory_order_relaxed); }
  std::uint64_t value() const { return count_.load(std::memory_order_relaxed); }

 private:
  std::atomic<std::uint64_t> count_{0};
};

class Gauge {
 public:
  void set(double level) { level_.store(level, std::memory_order_relaxed); }
  double value() const { return level_.load(std::memory_order_relaxed); }

 private:
  std::atomic<double> level_{0};
};

/// Counts whole numbers in buckets that are at most 1/16 of their value wide.
class Histogram {
 public:
  void record(std::uint64_t sample);

  std::uint64_t count() const;
  /// The least value that `fraction` of the samples do not exceed, rounded up to the end of its
  /// bucket; 0 if there are none.
  std::uint64_t quantile(double fraction) const;

 private:
  static constexpr unsigned kPrecisionBits = 4;

  std::array<Counter, (65 - kPrecisionBits) << kPrecisionBits> buckets_;
};

}  // namespace gale
