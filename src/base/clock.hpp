#pragma once

#include <chrono>

#include "gale/basics.hpp"

namespace gale {

using namespace std::chrono_literals;

/// The deadline of something that is not due at all.
inline constexpr TimePoint kNever = TimePoint::max();

inline TimePoint steady_now() { return std::chrono::steady_clock::now(); }

/// `time + delay`, or `kNever` where that would overflow.
inline TimePoint later(TimePoint time, Duration delay) {
  return delay >= kNever - time ? kNever : time + delay;
}

inline double to_seconds(Duration duration) {
  return std::chrono::duration<double>(duration).count();
}

inline Duration from_seconds(double seconds) {
  return std::chrono::round<Duration>(std::chrono::duration<double>(seconds));
}

}  // namespace gale
