#pragma once

#include <fmt/format.h>

#include <map>
#include <numeric>
#include <string>

#include "model/tasks.hpp"
#include "scheduler/from_spec.hpp"
#include "scheduler/schedulers.hpp"
#include "support/specs.hpp"

namespace gale::scheduler {

/// Each supervisor is alone on its host, with so many ports from 6700.
inline std::vector<Supervisor> supervisors(const std::map<std::string, int>& slots) {
  std::vector<Supervisor> all;
  for (const auto& [id, count] : slots) {
    all.push_back({.id = id, .host = id, .ports = std::vector<int>(count), .uptime_secs = 100});
    std::iota(all.back().ports.begin(), all.back().ports.end(), 6700);
  }
  return all;
}

/// "a:6700 {1, 3-4} b:6700 {2}"
inline std::string show(const Assignment& assignment) {
  std::vector<std::string> workers;
  for (const auto& [slot, executors] : assignment) {
    std::vector<std::string> names;
    names.reserve(executors.size());
    for (const Executor executor : executors) names.push_back(to_string(executor));
    workers.push_back(fmt::format("{} {{{}}}", to_string(slot), fmt::join(names, ", ")));
  }
  return fmt::to_string(fmt::join(workers, " "));
}

inline Topology colours(int workers) { return topology_of(test::colours(workers)); }

/// Components of so many one-task executors, each feeding the next by shuffle.
inline Topology chain(int workers, const std::map<std::string, int>& sizes) {
  Topology topology{workers};
  TaskId next = 1;
  for (const auto& [id, size] : sizes) {
    if (!topology.components.empty()) topology.edges.push_back({topology.components.back().id, id});
    topology.components.push_back({id, model::partition_tasks(next, size, size)});
    next += size;
  }
  return topology;
}

/// A cluster through rounds, each of which starts from the result of the last.
struct Rounds {
  Rounds(Scheduler schedule, Topology only)
      : Rounds(std::move(schedule), {{"t", std::move(only)}}) {}
  Rounds(Scheduler schedule, std::map<std::string, Topology> topologies)
      : scheduler(std::move(schedule)) {
    snapshot.topologies = std::move(topologies);
  }

  Topology& operator[](const std::string& id) { return snapshot.topologies[id]; }

  /// Runs a round on these supervisors. Workers on others are dead.
  std::string on(const std::map<std::string, int>& slots) {
    snapshot.supervisors = supervisors(slots);
    for (auto& [id, topology] : snapshot.topologies) {
      std::erase_if(topology.assignment,
                    [&](const auto& worker) { return !slots.contains(worker.first.supervisor); });
    }
    return again();
  }

  /// Returns the assignments, by topology.
  std::string again() {
    last = scheduler(snapshot);
    checked(snapshot, last);
    std::vector<std::string> shown;
    for (const auto& [id, decision] : last) {
      (*this)[id].assignment = decision.assignment;
      (*this)[id].rebalance = Rebalance::none;
      shown.push_back((last.size() > 1 ? id + ": " : "") + show(decision.assignment));
    }
    return fmt::to_string(fmt::join(shown, " | "));
  }

  void rebalance(Rebalance kind, const std::string& id = "t") {
    (*this)[id].previous = std::exchange((*this)[id].assignment, {});
    (*this)[id].rebalance = kind;
  }

  std::string reason(const std::string& id = "t") const {
    return fmt::to_string(fmt::join(last.at(id).reasons, "; "));
  }

  Scheduler scheduler;
  Snapshot snapshot;
  Decisions last;
};

}  // namespace gale::scheduler
