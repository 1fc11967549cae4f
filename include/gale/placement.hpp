#pragma once

// The words in which placements are described.

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "gale/basics.hpp"

namespace gale::placement {

/// An inclusive range of the task ids of one component.
struct Executor {
  TaskId first = 0;
  TaskId last = 0;

  int size() const { return last - first + 1; }
  auto operator<=>(const Executor&) const = default;
};

/// The place of one worker. The port is its name there; a worker listens where it can.
struct Slot {
  std::string supervisor;
  int port = 0;

  auto operator<=>(const Slot&) const = default;
};

/// A topology's workers, each with its executors.
using Assignment = std::map<Slot, std::vector<Executor>>;

struct Supervisor {
  std::string id;
  /// Several supervisors may share one.
  std::string host;
  std::vector<int> ports;
  /// Capacities; 100 is one core. If absent, they come from the settings.
  std::optional<double> cpu;
  std::optional<double> memory_mb;
  std::map<std::string, double> resources;
  std::string rack;
  double uptime_secs = 0;
};

enum class GroupingKind : std::uint8_t {
  shuffle,
  local_or_shuffle,
  none,
  fields,
  partial_key,
  all,
  global,
  direct,
  custom,
};

/// Whether any task will do, so that a tuple goes to one nearby.
constexpr bool prefers_near(GroupingKind grouping) {
  return grouping == GroupingKind::shuffle || grouping == GroupingKind::local_or_shuffle ||
         grouping == GroupingKind::none;
}

/// "3-4", or "7" for one task.
std::string to_string(Executor executor);
/// "local:6700".
std::string to_string(const Slot& slot);

}  // namespace gale::placement
