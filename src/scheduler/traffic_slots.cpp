#include "scheduler/traffic_slots.hpp"

#include <algorithm>
#include <climits>

#include "scheduler/occupancy.hpp"

namespace gale::scheduler {
namespace {

std::int64_t how_many_fit(const Resources& room, const Resources& demand) {
  std::int64_t count = INT_MAX;
  for (std::size_t kind = 0; kind < Resources::kMaxKinds; ++kind) {
    if (demand[kind] > 0)
      count = std::min(count, std::max<std::int64_t>(room[kind], 0) / demand[kind]);
  }
  return count;
}

/// The executors that have no supervisor yet, by kind: equal demands, and an equal limit per node.
class Needs {
 public:
  Needs(const Shape& shape, const ResourceBook& book) : book_(book) {
    std::map<Resources, std::size_t> unlimited;
    for (std::size_t index = 0; index < shape.parts.size(); ++index) {
      const Shape::Part& part = shape.parts[index];
      const Resources& demand = book.demands(shape).parts[index].resources;
      const int most = part.most_per_supervisor();
      const std::size_t kind = most == INT_MAX
                                   ? unlimited.try_emplace(demand, kinds_.size()).first->second
                                   : kinds_.size();
      if (kind == kinds_.size()) kinds_.push_back({demand, most});
      kinds_[kind].left += std::ssize(part.executors);
    }
    for (Kind& kind : kinds_) {
      double places = 1;
      for (const Resources& room : book.room())
        places += static_cast<double>(std::min(kind.left, kind.fitting(room)));
      kind.scarcity = 1 / places;
    }
    std::ranges::stable_sort(kinds_, std::greater(), &Kind::scarcity);
  }

  /// How much a node would help. The fewer the places for an executor, the more it counts.
  double worth(std::size_t node) const {
    return fill(node, [](std::size_t, std::int64_t) {});
  }
  void use(std::size_t node) {
    fill(node, [this](std::size_t kind, std::int64_t count) { kinds_[kind].left -= count; });
  }

 private:
  struct Kind {
    std::int64_t fitting(const Resources& room) const {
      return std::min<std::int64_t>(most_per_node, how_many_fit(room, demand));
    }

    Resources demand;
    int most_per_node;
    std::int64_t left = 0;
    double scarcity = 0;
  };

  double fill(std::size_t node, const auto& take) const {
    Resources room = book_.room()[node];
    double worth = 0;
    for (std::size_t index = 0; index < kinds_.size(); ++index) {
      const Kind& kind = kinds_[index];
      const std::int64_t count = std::min(kind.left, kind.fitting(room));
      room.add(kind.demand, -count);
      worth += static_cast<double>(count) * kind.scarcity;
      take(index, count);
    }
    return worth;
  }

  const ResourceBook& book_;
  std::vector<Kind> kinds_;
};

std::map<std::size_t, int> workers_by_node(const Cluster& cluster, const Shape& shape) {
  std::map<std::size_t, int> counts;
  for (const auto& [slot, executors] : cluster.held(shape)) {
    if (const auto node = cluster.node_of(slot)) ++counts[*node];
  }
  return counts;
}

bool may_move(const Cluster& cluster, const Shape& shape, const ResourceBook& book,
              const Slot& from, std::size_t to_node) {
  Occupancy occupancy(shape, book.demands(shape), book.room());
  occupancy.add_held(cluster);
  occupancy.tolerate_what_is();
  const Assignment& held = cluster.held(shape);
  const auto old_worker = static_cast<std::size_t>(std::distance(held.begin(), held.find(from)));
  const std::size_t new_worker = occupancy.add_worker(to_node);
  for (const Executor executor : held.at(from)) {
    const std::size_t part = shape.part_of[shape.index_of(executor).value()];
    occupancy.remove(part, old_worker);
    occupancy.add(part, new_worker);
  }
  return occupancy.excess() == 0;
}

}  // namespace

SlotPicker::Preferences preferences_for(const Cluster& cluster, const Shape& shape,
                                        const ResourceBook& book, bool heeds_favourites) {
  const Demands& demands = book.demands(shape);
  const auto executors = std::ssize(shape.executors);
  std::map<Resources, std::int64_t> kinds;
  for (std::size_t part = 0; demands.any && part < shape.parts.size(); ++part) {
    kinds[demands.parts[part].resources] += std::ssize(shape.parts[part].executors);
  }

  SlotPicker::Preferences preferences;
  for (std::size_t node = 0; node < cluster.nodes().size(); ++node) {
    const Resources& room = book.room()[node];
    std::int64_t fitting = demands.any ? 0 : executors;
    std::int64_t most = fitting;
    bool lacks_a_kind = false;
    for (const auto& [demand, count] : kinds) {
      const std::int64_t fit = how_many_fit(room, demand);
      fitting += std::min(count, fit);
      most = std::max(most, count > 0 ? fit : 0);
      lacks_a_kind = lacks_a_kind || (fit == 0 && count > 0);
    }
    if (demands.least_worker_cpu > 0)
      most = std::min(most, how_many_fit(room, {{demands.least_worker_cpu}}));
    preferences.tiers.push_back(heeds_favourites ? tier_of(cluster, shape, cluster.nodes()[node])
                                                 : 0);
    preferences.ranks.push_back(static_cast<int>((lacks_a_kind ? executors : 0) - fitting));
    preferences.most_workers.push_back(static_cast<int>(std::min(most, fitting)));
  }
  for (const auto& [node, own] : workers_by_node(cluster, shape)) {
    preferences.most_workers[node] = std::max(0, preferences.most_workers[node] - own);
  }
  return preferences;
}

std::vector<std::size_t> nodes_by_need(const Cluster& cluster, const Shape& shape,
                                       const ResourceBook& book, const SlotPicker& picker) {
  Needs needs(shape, book);
  std::vector<bool> is_used(cluster.nodes().size());
  for (const auto& [node, workers] : workers_by_node(cluster, shape)) {
    needs.use(node);
    is_used[node] = true;
  }
  LazyHeap<double> by_worth(is_used.size(), [&](std::size_t node) {
    const double worth = is_used[node] || picker.left(node) == 0 ? 0 : needs.worth(node);
    return worth > 0 ? std::optional(-worth) : std::nullopt;
  });
  std::vector<std::size_t> nodes;
  while (const auto node = by_worth.least()) {
    needs.use(*node);
    is_used[*node] = true;
    nodes.push_back(*node);
  }
  return nodes;
}

bool spread_one_worker(Cluster& cluster, const Shape& shape, const ResourceBook& book) {
  std::map<std::size_t, std::vector<Slot>> by_host;
  for (const auto& [slot, executors] : cluster.held(shape)) {
    const auto node = cluster.node_of(slot);
    if (node && !cluster.is_out_of_reach(slot))
      by_host[cluster.nodes()[*node].host].push_back(slot);
  }
  if (by_host.empty() || !shape.options.pins.empty()) return false;
  const auto size_of = [](const auto& host) { return host.second.size(); };
  const std::vector<Slot> crowd = std::ranges::max_element(by_host, {}, size_of)->second;
  const Slot& from = crowd.back();

  SlotPicker::Preferences preferences = preferences_for(cluster, shape, book, true);
  for (std::size_t node = 0; node < cluster.nodes().size(); ++node) {
    if (cluster.nodes()[node].spec->uptime_secs < cluster.options().idle_uptime_secs)
      preferences.most_workers[node] = 0;
  }
  const auto to = SlotPicker(cluster, shape, preferences).next();
  if (!to) return false;
  const std::size_t node = cluster.node_of(*to).value();
  if (by_host[cluster.nodes()[node].host].size() + 2 > crowd.size() ||
      preferences.tiers[node] > preferences.tiers[cluster.node_of(from).value()] ||
      !may_move(cluster, shape, book, from, node)) {
    return false;
  }
  cluster.move_worker(shape, from, *to, "to spread over the hosts");
  return true;
}

}  // namespace gale::scheduler
