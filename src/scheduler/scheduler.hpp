#pragma once

// What every scheduler is: a pure function of a snapshot, whatever the order of its lists.

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/assignment.hpp"

namespace gale::scheduler {

struct Snapshot {
  struct Topology {
    int workers = 1;
    /// Any disjoint ranges. A scheduler never derives them.
    std::vector<model::Executor> executors;
    /// The live executors only. A slot may be on a supervisor that is missing, or not list the
    /// port.
    model::Assignment assignment;
  };

  std::vector<model::SupervisorInfo> supervisors;
  /// Hosts that get no new workers.
  std::set<std::string> blacklist;
  std::map<std::string, Topology> topologies;  // by id
};

enum class Status : std::uint8_t { scheduled, partial, unscheduled };

struct Decision {
  Status status = Status::unscheduled;
  std::vector<std::string> reasons;
  model::Assignment assignment;
};

/// One for every topology of the snapshot, by id.
using Decisions = std::map<std::string, Decision>;

using Scheduler = std::function<Decisions(const Snapshot&)>;

/// Storm's DefaultScheduler.
Decisions schedule_storm(const Snapshot& snapshot);
/// Storm's EvenScheduler.
Decisions schedule_even(const Snapshot& snapshot);

/// What is wrong with a scheduler's answer, which nimbus then ignores; empty if nothing.
std::string find_flaw(const Snapshot& snapshot, const Decisions& decisions);

}  // namespace gale::scheduler
