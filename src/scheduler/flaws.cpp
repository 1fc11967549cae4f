#include <fmt/format.h>

#include "scheduler/cluster.hpp"

namespace gale::scheduler {

std::string find_flaw(const Snapshot& snapshot, const Decisions& decisions) {
  const Cluster before(snapshot);
  std::set<model::Slot> used;
  for (const auto& [id, topology] : snapshot.topologies) {
    const auto decision = decisions.find(id);
    if (decision == decisions.end()) return fmt::format("topology '{}' is left out", id);

    std::set<model::Executor> unplaced(topology.executors.begin(), topology.executors.end());
    for (const auto& [slot, executors] : decision->second.assignment) {
      const std::string name = to_string(slot);
      if (!before.is_assignable(slot) && !topology.assignment.contains(slot)) {
        return fmt::format("slot {} cannot be assigned", name);
      }
      if (!used.insert(slot).second) return fmt::format("slot {} has two topologies", name);
      if (executors.empty()) return fmt::format("slot {} has no executor", name);
      for (const model::Executor executor : executors) {
        if (unplaced.erase(executor) == 1) continue;
        return fmt::format("executor {} of '{}' is unknown or placed twice", to_string(executor),
                           id);
      }
    }
    if (!unplaced.empty() && decision->second.status != Status::unscheduled) {
      return fmt::format("executor {} of '{}' has no slot", to_string(*unplaced.begin()), id);
    }
  }
  return decisions.size() == snapshot.topologies.size() ? "" : "it names an unknown topology";
}

}  // namespace gale::scheduler
