// Storm's ResourceAwareScheduler: topologies in the order of their users' guarantees and their
// priorities, each placed whole or not at all, evicting those that come later if need be.

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <limits>

#include "scheduler/resource_search.hpp"
#include "scheduler/schedulers.hpp"

namespace gale::scheduler {
namespace {

using Shapes = std::vector<const Shape*>;

struct User {
  /// How far its next topology would take it past its guarantee, as a share of what is left.
  double score(const ResourceBook& book, const Resources& left) const {
    if (left[Resources::kCpu] <= 0 || left[Resources::kMemory] <= 0)
      return std::numeric_limits<double>::infinity();
    Resources over = over_guarantee;
    over.add(book.whole_demand(*waiting.front()));
    const auto share = [&](std::size_t kind) {
      return static_cast<double>(over[kind]) / static_cast<double>(left[kind]);
    };
    return std::max(share(Resources::kCpu), share(Resources::kMemory));
  }

  std::deque<const Shape*> waiting;
  Resources over_guarantee;
};

Shapes topology_order(const Cluster& cluster, const ResourceBook& book) {
  std::map<std::string, User> users;
  for (const Shape& shape : cluster.shapes()) users[shape.spec->owner].waiting.push_back(&shape);
  for (auto& [name, user] : users) {
    std::ranges::stable_sort(user.waiting, {}, [](const Shape* shape) {
      return std::pair(shape->options.priority, -shape->spec->uptime_secs);
    });
    if (const auto pool = cluster.options().guarantees.find(name);
        pool != cluster.options().guarantees.end()) {
      user.over_guarantee = {
          {-thousandths(pool->second.cpu), -thousandths(pool->second.memory_mb)}};
    }
  }

  Shapes order;
  Resources left = book.total_capacity();
  while (!users.empty()) {
    const auto next = std::ranges::min_element(
        users, {}, [&](const auto& user) { return user.second.score(book, left); });
    User& user = next->second;
    const Resources demand = book.whole_demand(*order.emplace_back(user.waiting.front()));
    user.over_guarantee.add(demand);
    left.add(demand, -1);
    user.waiting.pop_front();
    if (user.waiting.empty()) users.erase(next);
  }
  return order;
}

/// One topology's turn. Evictions stand only if it is placed.
class Turn {
 public:
  Turn(Cluster& cluster, ResourceBook& book, NodeOrder& order, const Shape& shape,
       std::span<const Shape* const> later)
      : cluster_(cluster),
        book_(book),
        order_(order),
        shape_(shape),
        later_(later),
        demand_(book.demand_of(shape, cluster.unassigned(shape))) {}

  void take() {
    std::optional<std::string> failure = attempt();
    for (int tries = 1; failure && tries < cluster_.options().scheduling_attempts && evict();
         ++tries)
      failure = attempt();

    for (auto& [victim, workers] : evicted_) {
      if (failure) {
        cluster_.replace(*victim, std::move(workers));
        book_.charge(*victim);
      } else {
        cluster_.explain(*victim, fmt::format("it was evicted to make room for '{}'", shape_.id));
      }
    }
    if (!failure) return;
    cluster_.explain(
        shape_,
        *failure + (evicted_.empty() ? "" : ", even if less important topologies are evicted"));
  }

 private:
  std::optional<std::string> attempt() {
    order_.reset();
    if (!order_.free().covers(demand_)) {
      return fmt::format("it needs {}, and the cluster has {} to spare", book_.describe(demand_),
                         book_.describe(order_.free()));
    }
    book_.refund(shape_);
    auto failure = place_by_resources(cluster_, shape_, book_, order_);
    book_.charge(shape_);
    return failure;
  }

  /// Removes topologies from the end of the order until what they held covers the demand.
  bool evict() {
    const std::size_t before = evicted_.size();
    Resources freed;
    for (; !later_.empty() && (evicted_.size() == before || !freed.covers(demand_));
         later_ = later_.first(later_.size() - 1)) {
      const Shape& victim = *later_.back();
      if (cluster_.held(victim).empty()) continue;
      freed.add(book_.whole_demand(victim));
      freed.add(book_.demand_of(victim, cluster_.unassigned(victim)), -1);
      book_.refund(victim);
      evicted_.emplace_back(&victim, cluster_.replace(victim, {}));
    }
    return evicted_.size() > before;
  }

  Cluster& cluster_;
  ResourceBook& book_;
  NodeOrder& order_;
  const Shape& shape_;
  std::span<const Shape* const> later_;
  Resources demand_;
  std::vector<std::pair<const Shape*, Assignment>> evicted_;
};

}  // namespace

Decisions schedule_resource_aware(const Snapshot& snapshot) {
  Cluster cluster(snapshot);
  ResourceBook book(cluster, ResourceBook::Defaults::storms);
  NodeOrder nodes(cluster, book);
  const Shapes order = topology_order(cluster, book);
  for (std::size_t position = 0; position < order.size(); ++position) {
    if (!cluster.has_unassigned(*order[position])) continue;
    Turn(cluster, book, nodes, *order[position], std::span(order).subspan(position + 1)).take();
  }
  return std::move(cluster).decisions(Cluster::WorkerCount::ignored);
}

}  // namespace gale::scheduler
