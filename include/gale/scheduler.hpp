#pragma once

// A scheduler is a pure function of a snapshot, whatever the order of its lists. These types are
// the JSON of docs/plan-format.md.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "gale/config.hpp"
#include "gale/placement.hpp"

namespace gale::scheduler {

using placement::Assignment;
using placement::Executor;
using placement::GroupingKind;
using placement::Slot;
using placement::Supervisor;

/// Memory that all the executors which name it share.
struct SharedMemory {
  std::string name;
  double on_heap_mb = 0;          // once per worker
  double off_heap_worker_mb = 0;  // once per worker
  double off_heap_node_mb = 0;    // once per supervisor
};

struct Component {
  std::string id;
  /// No task is in two executors of a topology, but there may be gaps.
  std::vector<Executor> executors;
  bool is_spout = false;
  /// The cores that all its executors keep busy.
  std::optional<double> load;
  Config config;
  std::vector<SharedMemory> shared_memory;
};

struct Edge {
  std::string from;
  std::string to;
  GroupingKind grouping = GroupingKind::shuffle;
  /// What the whole of `from` emits on it. Only ratios matter.
  double rate = 1;
};

enum class Rebalance : std::uint8_t { none, plain, reassign };

struct Topology {
  int workers = 1;
  std::vector<Component> components;
  std::vector<Edge> edges;
  /// Where executors are alive. A worker's supervisor may no longer list its port.
  Assignment assignment;
  Config config;

  /// The id stands in for an empty name.
  std::string name;
  std::string owner;
  double uptime_secs = 0;
  /// During a rebalance `assignment` is empty, and this is what it was. Otherwise it may be the
  /// last assignment of an earlier topology of the same name.
  Assignment previous;
  std::map<Executor, std::string> previous_components;
  Rebalance rebalance = Rebalance::none;
};

struct Snapshot {
  std::vector<Supervisor> supervisors;
  std::map<std::string, Topology> topologies;  // by id
  /// Hosts that get no new workers.
  std::set<std::string> blacklist;
  /// Supervisors to use last.
  std::set<std::string> greylist;
  Config config;
  /// Asks for `Decision::explanations`.
  bool explain = false;
};

enum class Status : std::uint8_t { scheduled, partial, unscheduled };

/// What a supervisor is to allow a worker.
struct Allowance {
  std::int64_t memory_bytes = 0;
  std::int64_t cpu_slots = 0;
};

struct Decision {
  /// All of it, not only what changes.
  Assignment assignment;
  std::vector<std::string> reasons;
  std::map<Executor, std::string> explanations;
  std::map<Slot, Allowance> allowances;
  /// A custom scheduler need not set it: it follows from the assignment.
  Status status = Status::unscheduled;
};

/// One for every topology of the snapshot, by id.
using Decisions = std::map<std::string, Decision>;

using Scheduler = std::function<Decisions(const Snapshot&)>;

}  // namespace gale::scheduler

namespace gale {

/// Makes a program of a scheduler: reads a snapshot from standard input, and prints the decisions.
/// Returns the status for `main`.
int scheduler_main(const scheduler::Scheduler& schedule);

}  // namespace gale
