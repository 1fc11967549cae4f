#include <fmt/format.h>

#include "scheduler/cluster.hpp"
#include "scheduler/schedulers.hpp"

namespace gale::scheduler {
namespace {

void check_workers(const Cluster& before, const Shape& shape, const Assignment& assignment,
                   std::set<Slot>& used) {
  std::set<Executor> unplaced(shape.executors.begin(), shape.executors.end());
  for (const auto& [slot, executors] : assignment) {
    const bool was_its_own =
        shape.spec->assignment.contains(slot) ||
        (shape.spec->rebalance != Rebalance::none && shape.spec->previous.contains(slot));
    if (!before.is_assignable(slot) && !was_its_own) {
      throw Error(fmt::format("slot {} does not exist or is blacklisted", to_string(slot)));
    }
    if (!used.insert(slot).second)
      throw Error(fmt::format("slot {} has two topologies", to_string(slot)));
    if (executors.empty()) throw Error(fmt::format("slot {} has no executor", to_string(slot)));
    for (const Executor executor : executors) {
      if (unplaced.erase(executor) == 1) continue;
      throw Error(fmt::format("executor {} of '{}' is unknown or placed twice", to_string(executor),
                              shape.id));
    }
  }
}

}  // namespace

Decisions checked(const Snapshot& snapshot, Decisions decisions) {
  for (const auto& [id, decision] : decisions) {
    if (!snapshot.topologies.contains(id))
      throw Error(fmt::format("there is no topology '{}'", id));
  }
  Cluster cluster(snapshot);
  std::set<Slot> used;
  for (const Shape& shape : cluster.shapes()) {
    if (!decisions.contains(shape.id))
      throw Error(fmt::format("topology '{}' is left out", shape.id));
    check_workers(cluster, shape, decisions.at(shape.id).assignment, used);
  }
  for (const Shape& shape : cluster.shapes()) cluster.replace(shape, {});
  for (const Shape& shape : cluster.shapes())
    cluster.adopt(shape, std::move(decisions.at(shape.id)));
  return std::move(cluster).decisions();
}

}  // namespace gale::scheduler
