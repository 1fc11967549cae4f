#include "scheduler/resource_search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <numeric>

#include "base/text.hpp"
#include "scheduler/occupancy.hpp"
#include "scheduler/slot_picker.hpp"

namespace gale::scheduler {
namespace {

using Indices = std::vector<std::size_t>;

Indices parts_by(const Shape& shape,
                 const std::function<std::int64_t(const Shape::Part&)>& urgency) {
  Indices order(shape.parts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(),
                           [&](std::size_t part) { return urgency(shape.parts[part]); });
  return order;
}

/// The best connected component first, its executors alternating with those of its neighbours.
Indices order_by_connections(const Shape& shape, std::vector<std::deque<std::size_t>> waiting) {
  const auto size_of = [&](std::size_t part) { return std::ssize(shape.parts[part].executors); };
  const auto connections = [&](const Shape::Part& part) -> std::int64_t {
    std::int64_t neighbours = 0;
    for (const std::size_t other : part.neighbours) neighbours += size_of(other);
    return part.is_system() ? -1 : neighbours * std::ssize(part.executors);
  };

  Indices order;
  for (const std::size_t part : parts_by(shape, connections)) {
    Indices circle = shape.parts[part].neighbours;
    std::ranges::stable_sort(circle, {}, size_of);
    circle.insert(circle.begin(), part);
    while (!circle.empty()) {
      std::erase_if(circle, [&](std::size_t member) { return waiting[member].empty(); });
      for (const std::size_t member : circle) {
        if (waiting[member].empty()) continue;
        order.push_back(waiting[member].front());
        waiting[member].pop_front();
      }
    }
  }
  return order;
}

Indices executor_order(const Shape& shape, const Indices& unassigned) {
  std::vector<std::deque<std::size_t>> waiting(shape.parts.size());
  for (const std::size_t executor : unassigned)
    waiting[shape.part_of[executor]].push_back(executor);
  if (!shape.options.most_constrained_first) return order_by_connections(shape, std::move(waiting));

  const auto severity = [&](const Shape::Part& part) {
    const auto most = part.options.most_per_supervisor;
    return std::ssize(part.incompatible) + (most ? std::ssize(shape.parts) / *most : 0);
  };
  Indices order;
  for (const std::size_t part : parts_by(shape, severity))
    order.insert(order.end(), waiting[part].begin(), waiting[part].end());
  return order;
}

class Search {
 public:
  Search(Cluster& cluster, const Shape& shape, const ResourceBook& book, NodeOrder& order)
      : cluster_(cluster),
        shape_(shape),
        book_(book),
        demands_(book.demands(shape)),
        occupancy_(shape, demands_, book.room()),
        order_(order),
        executors_(executor_order(shape, cluster.unassigned(shape))),
        choices_(executors_.size()) {
    find_least_demand();
    occupancy_.add_held(cluster);
    for (const auto& [slot, executors] : cluster.held(shape)) {
      if (const auto node = cluster.node_of(slot))
        machines_[*node].executors += static_cast<int>(executors.size());
    }
    for (const auto& [node, machine] : machines_) {
      if (!cluster.nodes()[node].blacklisted)
        order_.update(node, occupancy_.room_on(node), machine.executors);
    }
    if (!shape.options.favoured_hosts.empty()) tiers_.insert(0);
    if (!shape.options.unfavoured_hosts.empty()) tiers_.insert(2);
    if (!cluster.snapshot().greylist.empty()) tiers_.insert(3);
  }

  std::optional<std::string> run() {
    int backtracks_left = shape_.options.most_backtracks;
    std::size_t deepest = 0;
    for (std::size_t depth = 0; depth < executors_.size();) {
      deepest = std::max(deepest, depth);
      if (depth == 0 || part_at(depth) != part_at(depth - 1) || !choices_[depth].refused.empty())
        sort_again();
      if (choose(depth)) {
        ++depth;
        continue;
      }
      choices_[depth].refused.clear();
      if (depth == 0 || backtracks_left-- == 0) return why_stranded(deepest);
      undo(--depth);
    }
    commit();
    return std::nullopt;
  }

 private:
  struct Machine {
    int executors = 0;
    Indices workers;  // on its first available ports, as far as they have been looked at
  };

  struct Choice {
    std::size_t node = 0;
    std::size_t port = 0;  // a position among the node's available ones
    Indices refused;       // workers that led to a dead end
  };

  std::size_t part_at(std::size_t depth) const { return shape_.part_of[executors_[depth]]; }

  int tier_at(std::size_t node) const { return tier_of(cluster_, shape_, cluster_.nodes()[node]); }

  void find_least_demand() {
    least_ = demands_.parts[part_at(0)];
    for (std::size_t part = 0; part < shape_.parts.size(); ++part) {
      least_.heap = std::min(least_.heap, demands_.parts[part].heap);
      for (std::size_t kind = 0; kind < book_.kinds(); ++kind) {
        least_.resources[kind] =
            std::min(least_.resources[kind], demands_.parts[part].resources[kind]);
      }
    }
    // A worker that is charged more than it uses takes executors for nothing.
    if (demands_.least_worker_cpu > 0) least_.resources[Resources::kCpu] = 0;
  }

  bool may_take_more(std::size_t node) const {
    const Indices& workers = machines_.at(node).workers;
    const auto has_space = [&](std::size_t worker) {
      return shape_.options.one_executor_per_worker ? occupancy_.is_empty(worker)
                                                    : occupancy_.heap_left(worker) >= least_.heap;
    };
    return (workers.size() < cluster_.nodes()[node].available.size() ||
            std::ranges::any_of(workers, has_space)) &&
           occupancy_.room_on(node).covers(least_.resources);
  }

  void sort_again() {
    for (const std::size_t node : stale_)
      order_.update(node, occupancy_.room_on(node), machines_[node].executors);
    stale_.clear();
  }

  std::optional<std::size_t> first_port(std::size_t node, std::size_t depth) {
    Indices& workers = machines_[node].workers;
    for (std::size_t port = 0; port < cluster_.nodes()[node].available.size(); ++port) {
      if (port == workers.size()) workers.push_back(occupancy_.add_worker(node));
      const std::size_t worker = workers[port];
      const bool may_fit = occupancy_.heap_left(worker) >= demands_.parts[part_at(depth)].heap &&
                           std::ranges::count(choices_[depth].refused, worker) == 0;
      if (may_fit && occupancy_.admits(part_at(depth), worker)) return port;
      if (occupancy_.is_empty(worker)) break;  // the other empty ones are no different
    }
    return std::nullopt;
  }

  bool choose(std::size_t depth) {
    for (const int tier : tiers_) {
      const auto node =
          order_.first(demands_.parts[part_at(depth)].resources, [&](std::size_t candidate) {
            return tier_at(candidate) == tier && first_port(candidate, depth);
          });
      if (!node) continue;
      Choice& choice = choices_[depth];
      choice.node = *node;
      choice.port = first_port(*node, depth).value();
      occupancy_.add(part_at(depth), worker_of(choice));
      after_change(*node, 1);
      return true;
    }
    return false;
  }

  void undo(std::size_t depth) {
    Choice& choice = choices_[depth];
    choice.refused.push_back(worker_of(choice));
    occupancy_.remove(part_at(depth), worker_of(choice));
    after_change(choice.node, -1);
  }

  std::size_t worker_of(const Choice& choice) const {
    return machines_.at(choice.node).workers[choice.port];
  }

  void after_change(std::size_t node, int step) {
    machines_[node].executors += step;
    if (stale_.empty() || stale_.back() != node) stale_.push_back(node);
    order_.set_open(node, may_take_more(node));
  }

  std::string why_stranded(std::size_t depth) const {
    const std::size_t part = part_at(depth);
    const std::string needs = book_.describe(demands_.parts[part].resources);
    const bool is_too_large = demands_.parts[part].heap > demands_.max_heap;
    return fmt::format(
        "executor {} of '{}' needs {}, {}", to_string(shape_.executors[executors_[depth]]),
        shape_.parts[part].spec->id, needs,
        is_too_large
            ? "which is over topology.worker.max.heap.size.mb"
            : fmt::format("and after {} others no free slot offers that within its constraints",
                          depth));
  }

  void commit() {
    std::map<std::pair<std::size_t, int>, std::vector<Executor>> workers;
    for (std::size_t depth = 0; depth < executors_.size(); ++depth) {
      const Choice& choice = choices_[depth];
      const Executor executor = shape_.executors[executors_[depth]];
      workers[{choice.node, cluster_.nodes()[choice.node].available[choice.port]}].push_back(
          executor);
      cluster_.explain(shape_, executor, [&] {
        return fmt::format(
            "it was number {} to be placed, and this was the first slot with {} to spare, trying "
            "{}",
            depth + 1, book_.describe(demands_.parts[part_at(depth)].resources),
            tier_at(choice.node) == 0 ? "favoured hosts first"
                                      : "the topology's fullest rack and host first");
      });
    }
    cluster_.explain(shape_,
                     fmt::format("packed {} into {}", counted(executors_.size(), "executor"),
                                 counted(workers.size(), "new worker")));
    for (auto& [place, executors] : workers) {
      cluster_.assign(shape_, {cluster_.nodes()[place.first].id(), place.second},
                      std::move(executors));
    }
  }

  Cluster& cluster_;
  const Shape& shape_;
  const ResourceBook& book_;
  const Demands& demands_;
  Occupancy occupancy_;
  NodeOrder& order_;
  std::map<std::size_t, Machine> machines_;  // those that have been looked at, by node
  std::set<int> tiers_ = {1};
  Indices stale_;  // nodes that have changed since the order was made
  Demands::Part least_;
  Indices executors_;
  std::vector<Choice> choices_;
};

}  // namespace

std::optional<std::string> place_by_resources(Cluster& cluster, const Shape& shape,
                                              const ResourceBook& book, NodeOrder& order) {
  return Search(cluster, shape, book, order).run();
}

}  // namespace gale::scheduler
