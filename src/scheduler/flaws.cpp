#include <fmt/format.h>

#include "scheduler/cluster.hpp"

namespace gale::scheduler {

namespace {

std::string flaw_in(const Cluster& before, const std::string& id, const Decision& decision,
                    std::set<model::Slot>& used) {
  const Snapshot::Topology& topology = before.topology(id);
  std::set<model::Executor> unplaced(topology.executors.begin(), topology.executors.end());
  for (const auto& [slot, executors] : decision.assignment) {
    const std::string name = to_string(slot);
    if (!before.is_assignable(slot) && !topology.assignment.contains(slot)) {
      return fmt::format("slot {} cannot be assigned", name);
    }
    if (!used.insert(slot).second) return fmt::format("slot {} has two topologies", name);
    if (executors.empty()) return fmt::format("slot {} has no executor", name);
    for (const model::Executor executor : executors) {
      if (unplaced.erase(executor) == 1) continue;
      return fmt::format("executor {} of '{}' is unknown or placed twice", to_string(executor), id);
    }
  }
  if (unplaced.empty() || decision.status == Status::unscheduled) return "";
  return fmt::format("executor {} of '{}' has no slot", to_string(*unplaced.begin()), id);
}

}  // namespace

std::string find_flaw(const Snapshot& snapshot, const Decisions& decisions) {
  const Cluster before(snapshot);
  std::set<model::Slot> used;
  for (const auto& [id, topology] : snapshot.topologies) {
    if (!decisions.contains(id)) return fmt::format("topology '{}' is left out", id);
    if (std::string flaw = flaw_in(before, id, decisions.at(id), used); !flaw.empty()) return flaw;
  }
  return decisions.size() == snapshot.topologies.size() ? "" : "it names an unknown topology";
}

}  // namespace gale::scheduler
