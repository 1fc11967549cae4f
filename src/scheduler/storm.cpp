// Storm's DefaultScheduler: free the workers whose size is off, then schedule evenly.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "model/tasks.hpp"
#include "scheduler/schedulers.hpp"
#include "scheduler/storm_steps.hpp"

namespace gale::scheduler {
namespace {

int slots_can_reassign(const Cluster& cluster, const Shape& shape) {
  const auto is_reusable = [&](const auto& worker) { return cluster.is_assignable(worker.first); };
  return static_cast<int>(std::ranges::count_if(cluster.held(shape), is_reusable));
}

/// The workers whose size has no place in an even division over `target`. Only sizes count.
std::vector<Slot> bad_slots(const Cluster& cluster, const Shape& shape, int target) {
  if (target == 0) return {};
  std::map<std::size_t, int> wanted;
  for (const int size : model::divide(static_cast<int>(shape.executors.size()), target))
    ++wanted[size];

  std::vector<Slot> bad;
  for (const auto& [slot, held] : cluster.held(shape)) {
    if (wanted[held.size()]-- <= 0) bad.push_back(slot);
  }
  return bad;
}

}  // namespace

void default_schedule(Cluster& cluster, const Shapes& shapes) {
  use_idle_supervisors(cluster, shapes);
  for (const Shape* shape : needs_scheduling(cluster, shapes)) {
    const int target = std::min(shape->spec->workers,
                                slots_can_reassign(cluster, *shape) + cluster.available_count());
    if (target > std::ssize(cluster.held(*shape)) || cluster.has_unassigned(*shape)) {
      const std::vector<Slot> bad = bad_slots(cluster, *shape, target);
      for (const Slot& slot : bad) cluster.free(*shape, slot);
      if (!bad.empty()) {
        cluster.explain(*shape, fmt::format("freed {} that did not fit an even division over {}",
                                            counted(bad.size(), "worker"), target));
      }
    }
    even_pass(cluster, *shape);
  }
}

Decisions schedule_storm(const Snapshot& snapshot) {
  Cluster cluster(snapshot);
  default_schedule(cluster, all_shapes(cluster));
  return std::move(cluster).decisions();
}

}  // namespace gale::scheduler
