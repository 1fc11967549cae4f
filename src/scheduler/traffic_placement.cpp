#include "scheduler/traffic_placement.hpp"

#include <algorithm>
#include <span>

#include "scheduler/occupancy.hpp"
#include "scheduler/traffic_attempt.hpp"

namespace gale::scheduler {
namespace {

/// The workers that it may keep: all, or the fullest if it has too many. A rebalance also lets go
/// of slots that it would not be given now, and of all if it is to reassign.
Assignment workers_to_keep(const Cluster& cluster, const Shape& shape, bool rebalances) {
  Assignment kept = cluster.held(shape);
  const TopologyOptions& options = shape.options;
  const bool starts_afresh =
      shape.spec->rebalance == Rebalance::reassign || !options.pins.empty() || options.single_node;
  std::erase_if(kept, [&](const auto& worker) {
    if (!rebalances || cluster.is_out_of_reach(worker.first)) return false;
    const std::string& host = cluster.nodes()[cluster.node_of(worker.first).value()].spec->host;
    return starts_afresh || !cluster.is_assignable(worker.first) ||
           (!options.only_hosts.empty() && !options.only_hosts.contains(host));
  });
  if (std::ssize(kept) <= shape.wanted_workers()) return kept;

  std::vector<std::pair<std::size_t, Slot>> by_size;
  for (const auto& [slot, executors] : kept)
    by_size.emplace_back(cluster.is_out_of_reach(slot) ? SIZE_MAX : executors.size(), slot);
  std::ranges::stable_sort(by_size, std::greater(), &std::pair<std::size_t, Slot>::first);
  for (const auto& [size, slot] : std::span(by_size).subspan(shape.wanted_workers()))
    kept.erase(slot);
  return kept;
}

/// An even spread, favoured hosts and Storm's default heap are wishes, and give way one by one.
std::optional<std::string> try_each_way(Cluster& cluster, const Shape& shape,
                                        const ResourceBook& book, const Assignment& before,
                                        TrafficAttempt::Terms terms) {
  const Demands& demands = book.demands(shape);
  const auto has_heap = [](const Demands::Part& part) { return part.heap > 0; };
  const bool has_default_heap =
      !shape.options.max_heap_mb && std::ranges::any_of(demands.parts, has_heap);
  std::optional<std::string> failure = TrafficAttempt(cluster, shape, book, before, terms).run();
  if (failure && has_default_heap) {
    terms.heeds_default_heap = false;
    failure = TrafficAttempt(cluster, shape, book, before, terms).run();
  }
  if (failure && Occupancy::has_rules(shape, demands)) {
    terms.goes_by_need = true;
    failure = TrafficAttempt(cluster, shape, book, before, terms).run();
  }
  return failure;
}

}  // namespace

bool place_for_traffic(Cluster& cluster, const Shape& shape, const ResourceBook& book,
                       bool rebalances, std::int64_t steps) {
  const bool is_down = cluster.has_unassigned(shape);
  const Assignment before = cluster.replace(shape, workers_to_keep(cluster, shape, rebalances));
  std::optional<std::string> failure =
      try_each_way(cluster, shape, book, before, {rebalances, steps});
  if (failure && is_down) {
    // The survivors may be in slots that it cannot use, and it does not run as it is.
    Assignment kept = cluster.held(shape);
    if (std::erase_if(
            kept, [&](const auto& worker) { return !cluster.is_out_of_reach(worker.first); }) > 0) {
      cluster.replace(shape, std::move(kept));
      if (!try_each_way(cluster, shape, book, before, {rebalances, steps})) failure.reset();
    }
  }
  if (!failure) return cluster.held(shape) != before;

  cluster.replace(shape, before);
  cluster.explain(shape, *std::move(failure));
  return false;
}

}  // namespace gale::scheduler
