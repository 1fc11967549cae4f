// Storm 3.0's opt-in step that gives a returning supervisor some of the running workers.

#include <algorithm>
#include <deque>

#include "scheduler/storm_steps.hpp"

namespace gale::scheduler {
namespace {

/// The highest port of the supervisor that has the most of a topology's workers, if it has two.
std::optional<Slot> most_crowded_worker(const Assignment& workers) {
  std::optional<Slot> chosen;
  int most = 1;
  int run = 0;
  const std::string* supervisor = nullptr;
  for (const auto& [slot, executors] : workers) {
    run = supervisor != nullptr && *supervisor == slot.supervisor ? run + 1 : 1;
    supervisor = &slot.supervisor;
    if (run > most) chosen = slot;
    most = std::max(most, run);
  }
  return chosen;
}

}  // namespace

void use_idle_supervisors(Cluster& cluster, const Shapes& shapes) {
  const ClusterOptions& options = cluster.options();
  if (!options.use_idle_supervisors) return;

  std::int64_t usable = 0;
  std::int64_t idle = 0;
  std::deque<Slot> destinations;
  for (const Cluster::Node& node : cluster.nodes()) {
    if (node.blacklisted || node.ports.empty()) continue;
    ++usable;
    if (node.used > 0 || node.spec->uptime_secs < options.idle_uptime_secs) continue;
    ++idle;
    for (const int port : node.ports) destinations.push_back({node.id(), port});
  }
  if (idle == 0) return;

  std::deque<std::pair<const Shape*, std::int64_t>> turns;  // each with its budget
  for (const Shape* shape : shapes) {
    const std::int64_t budget = shape->spec->workers / usable * idle;
    turns.emplace_back(shape, options.most_idle_moves > 0
                                  ? std::min<std::int64_t>(budget, options.most_idle_moves)
                                  : budget);
  }
  for (; !turns.empty() && !destinations.empty(); turns.pop_front()) {
    const auto [shape, budget] = turns.front();
    const auto from = budget > 0 ? most_crowded_worker(cluster.held(*shape)) : std::nullopt;
    if (!from) continue;
    cluster.move_worker(*shape, *from, destinations.front(), "which was idle");
    destinations.pop_front();
    turns.emplace_back(shape, budget - 1);
  }
}

}  // namespace gale::scheduler
