#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

namespace gale {

using Duration = std::chrono::nanoseconds;
using TimePoint = std::chrono::time_point<std::chrono::steady_clock, Duration>;

/// Numbers a task within its topology: from 1, in the order of the component ids.
using TaskId = std::int32_t;

/// A spout's own name for a tuple, given back in `ack` or `fail`.
using MessageId = std::uint64_t;

/// For each split of a spout's input (a share of a file, a partition), the offset before which
/// everything is acked.
using Positions = std::map<std::string, std::int64_t>;

inline constexpr std::string_view kDefaultStream = "default";

/// The most that the values of one tuple may add up to.
inline constexpr std::size_t kMaxTupleBytes = std::size_t{64} << 20;

/// What Gale throws. The message names the thing, the cause and, if there is one, the remedy.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace gale
