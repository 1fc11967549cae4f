// Storm's EvenScheduler: new workers for what is unassigned, and no change to those that run.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "scheduler/schedulers.hpp"
#include "scheduler/storm_steps.hpp"

namespace gale::scheduler {

Shapes all_shapes(const Cluster& cluster) {
  Shapes shapes;
  for (const Shape& shape : cluster.shapes()) shapes.push_back(&shape);
  return shapes;
}

Shapes needs_scheduling(const Cluster& cluster, Shapes shapes) {
  std::erase_if(shapes, [&](const Shape* shape) { return !cluster.needs_scheduling(*shape); });
  return shapes;
}

std::vector<Slot> sort_slots(const Cluster& cluster, int count) {
  count = std::clamp(count, 0, cluster.available_count());
  const std::vector<std::size_t> groups =
      cluster.first_nodes(Cluster::Order::most_available, count);
  std::vector<Slot> slots;
  slots.reserve(count);
  for (std::size_t round = 0; std::ssize(slots) < count; ++round) {
    for (const std::size_t group : groups) {
      const Cluster::Node& node = cluster.nodes()[group];
      if (node.available.size() <= round || std::ssize(slots) == count) break;
      slots.push_back({node.id(), node.available[round]});
    }
  }
  return slots;
}

void even_pass(Cluster& cluster, const Shape& shape) {
  if (!cluster.has_unassigned(shape)) return;
  const auto held = static_cast<int>(cluster.held(shape).size());
  const std::vector<Slot> slots = sort_slots(cluster, shape.spec->workers - held);
  const std::vector<std::size_t> executors = cluster.unassigned(shape);
  if (slots.empty()) {
    cluster.explain(shape,
                    fmt::format("no worker runs {}: it holds {} of its {}, and the cluster has {}",
                                counted(executors.size(), "executor"), held,
                                counted(shape.spec->workers, "slot"),
                                counted(cluster.available_count(), "free slot")));
    return;
  }

  const std::size_t workers = std::min(slots.size(), executors.size());
  for (std::size_t worker = 0; worker < workers; ++worker) {
    std::vector<Executor> hand;
    hand.reserve((executors.size() / workers) + 1);
    for (std::size_t turn = worker; turn < executors.size(); turn += slots.size()) {
      cluster.explain(shape, hand.emplace_back(shape.executors[executors[turn]]), [&] {
        return fmt::format("it is number {} of {} in task order, which were dealt in turn over {}",
                           turn + 1, executors.size(), counted(workers, "slot"));
      });
    }
    cluster.assign(shape, slots[worker], std::move(hand));
  }
  const bool is_short = held + static_cast<int>(workers) < shape.wanted_workers();
  cluster.explain(
      shape,
      fmt::format("dealt {} in task order over {}{}", counted(executors.size(), "executor"),
                  counted(workers, "new worker"),
                  is_short && cluster.available_count() == 0 ? "; no more slots are free" : ""));
}

Decisions schedule_even(const Snapshot& snapshot) {
  Cluster cluster(snapshot);
  use_idle_supervisors(cluster, all_shapes(cluster));
  for (const Shape* shape : needs_scheduling(cluster, all_shapes(cluster)))
    even_pass(cluster, *shape);
  return std::move(cluster).decisions();
}

}  // namespace gale::scheduler
