// Storm's DefaultScheduler: free the workers whose size is off, then schedule evenly.

#include <fmt/format.h>

#include <algorithm>

#include "scheduler/even.hpp"

namespace gale::scheduler {
namespace {

int slots_can_reassign(const Cluster& cluster, const std::string& id) {
  const auto is_reusable = [&](const auto& worker) { return cluster.is_assignable(worker.first); };
  return static_cast<int>(std::ranges::count_if(cluster.held(id), is_reusable));
}

/// The workers whose size has no place in an even division over `target`. Only sizes count.
std::vector<model::Slot> bad_slots(const Cluster& cluster, const std::string& id, int target) {
  if (target == 0) return {};
  std::map<std::size_t, int> wanted;
  const auto executors = static_cast<int>(cluster.topology(id).executors.size());
  for (const int size : model::divide(executors, target)) ++wanted[size];

  std::vector<model::Slot> bad;
  for (const auto& [slot, held] : cluster.held(id)) {
    if (wanted[held.size()]-- <= 0) bad.push_back(slot);
  }
  return bad;
}

}  // namespace

Decisions schedule_storm(const Snapshot& snapshot) {
  Cluster cluster(snapshot);
  for (const std::string& id : cluster.needs_scheduling()) {
    const int target = std::min(cluster.topology(id).workers,
                                slots_can_reassign(cluster, id) + cluster.available_count());
    if (target > std::ssize(cluster.held(id)) || !cluster.unassigned(id).empty()) {
      for (const model::Slot& slot : bad_slots(cluster, id, target)) {
        cluster.explain(
            id, fmt::format("freed {}: its size does not fit an even division over {} workers",
                            to_string(slot), target));
        cluster.free(id, slot);
      }
    }
    even_pass(cluster, id);
  }
  return std::move(cluster).decisions();
}

}  // namespace gale::scheduler
