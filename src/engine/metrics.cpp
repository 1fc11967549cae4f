#include "gale/metrics.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace gale {

// A bucket is a power of two, and the `kPrecisionBits` bits that follow the leading one.

void Histogram::record(std::uint64_t sample) {
  const auto width = static_cast<unsigned>(std::bit_width(sample));
  const unsigned shift = std::max(width, kPrecisionBits + 1) - (kPrecisionBits + 1);
  buckets_[(shift << kPrecisionBits) + (sample >> shift)].add();
}

std::uint64_t Histogram::count() const {
  std::uint64_t total = 0;
  for (const Counter& bucket : buckets_) total += bucket.value();
  return total;
}

std::uint64_t Histogram::quantile(double fraction) const {
  const double rank = std::max(1.0, std::ceil(fraction * static_cast<double>(count())));
  std::uint64_t seen = 0;
  for (std::uint64_t bucket = 0; bucket < buckets_.size(); ++bucket) {
    seen += buckets_[bucket].value();
    if (static_cast<double>(seen) < rank) continue;
    const std::uint64_t shift = std::max<std::uint64_t>(bucket >> kPrecisionBits, 1) - 1;
    return ((bucket - (shift << kPrecisionBits) + 1) << shift) - 1;
  }
  return 0;
}

}  // namespace gale
