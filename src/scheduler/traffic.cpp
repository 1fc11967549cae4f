// Gale's default scheduler: whose turn it is, and with what budget. traffic_placement.cpp has the
// turn.

#include <algorithm>

#include "scheduler/hosts.hpp"
#include "scheduler/schedulers.hpp"
#include "scheduler/traffic_placement.hpp"
#include "scheduler/traffic_slots.hpp"

namespace gale::scheduler {
namespace {

// A small cluster gets a thorough search. In a large one, time grows with the executors.
constexpr std::int64_t kStepsPerRound = 1'500'000;
constexpr std::int64_t kLeastStepsPerExecutor = 200;
constexpr std::int64_t kMostStepsPerExecutorAndWorker = 3000;
// A pass can make room for the next, by moving executors or giving up workers.
constexpr int kMostPasses = 4;

class Round {
 public:
  explicit Round(const Snapshot& snapshot) : cluster_(snapshot) {
    cluster_.hold_previous_workers();
    std::int64_t executors = 1;
    for (const Shape& shape : cluster_.shapes()) {
      (isolated_hosts_of(cluster_, shape) > 0 ? isolated_ : sharing_).push_back(&shape);
      if (shape.spec->rebalance != Rebalance::none) to_rebalance_.insert(&shape);
      executors += std::ssize(shape.executors);
    }
    steps_per_executor_ = std::max(kLeastStepsPerExecutor, kStepsPerRound / executors);
    for (Shapes* shapes : {&isolated_, &sharing_}) {
      std::ranges::stable_sort(*shapes, {},
                               [](const Shape* shape) { return shape->options.priority; });
    }
  }

  Decisions run() && {
    const std::vector<std::size_t> reserved = reserve_hosts();
    ResourceBook book(cluster_, ResourceBook::Defaults::none);
    serve(isolated_, book);
    for (const std::size_t host : reserved) cluster_.blacklist(host);
    serve(sharing_, book);
    return std::move(cluster_).decisions();
  }

 private:
  using Shapes = std::vector<const Shape*>;

  void serve(const Shapes& shapes, ResourceBook& book) {
    bool changed = true;
    for (int pass = 0; changed && pass < kMostPasses; ++pass) {
      changed = false;
      // Every topology gets to run before any gets to grow.
      for (const bool is_running : {false, true}) {
        for (const Shape* shape : shapes) {
          if (cluster_.has_unassigned(*shape) != is_running)
            changed = take_turn(*shape, book) || changed;
        }
      }
    }
    if (!cluster_.options().use_idle_supervisors) return;
    for (const Shape* shape : shapes) spread(*shape, book);
  }

  bool take_turn(const Shape& shape, ResourceBook& book) {
    const bool rebalances = to_rebalance_.erase(&shape) > 0;
    const bool is_complete = !cluster_.has_unassigned(shape) &&
                             std::ssize(cluster_.held(shape)) == shape.wanted_workers();
    if (shape.executors.empty() || (is_complete && !rebalances)) return false;
    // Nothing can have helped it since it last failed.
    if (std::exchange(tried_at_[&shape], changes_ + 1) == changes_ + 1) return false;

    const std::int64_t per_executor =
        std::min(steps_per_executor_, kMostStepsPerExecutorAndWorker * shape.wanted_workers());
    book.refund(shape);
    const bool changed = place_for_traffic(cluster_, shape, book, rebalances,
                                           per_executor * std::ssize(shape.executors));
    book.charge(shape);
    // After a rebalance, even one that failed, it may still need an ordinary turn.
    if (changed || rebalances) ++changes_;
    return changed || rebalances;
  }

  /// By opt-in, a few workers a round go to hosts that have too few.
  void spread(const Shape& shape, ResourceBook& book) {
    if (cluster_.held(shape) != shape.spec->assignment || cluster_.has_unassigned(shape)) return;
    book.refund(shape);
    for (int moves = std::max(1, cluster_.options().most_idle_moves); moves > 0; --moves) {
      if (!spread_one_worker(cluster_, shape, book)) break;
    }
    book.charge(shape);
  }

  /// Gives each isolated topology its hosts: those that it is on, then the largest and emptiest.
  std::vector<std::size_t> reserve_hosts() {
    if (isolated_.empty()) return {};
    const std::vector<std::vector<Tenant>> tenants = tenants_by_host(cluster_);
    std::vector<const Shape*> owners(tenants.size());
    std::map<const Shape*, std::set<std::string>> owned;
    const auto claim = [&](const Shape* shape, std::size_t host) {
      const std::set<std::string>& listed = shape->options.only_hosts;
      const std::string& name = cluster_.hosts()[host].name;
      const int most = std::min(isolated_hosts_of(cluster_, *shape), shape->wanted_workers());
      if (owners[host] != nullptr || std::ssize(owned[shape]) >= most ||
          (!listed.empty() && !listed.contains(name)))
        return;
      owners[host] = shape;
      owned[shape].insert(name);
    };

    for (std::size_t host = 0; host < tenants.size(); ++host) {
      for (const Tenant& tenant : tenants[host]) claim(tenant.shape, host);
    }
    std::vector<std::size_t> hosts = hosts_by_size(cluster_);
    std::ranges::stable_partition(hosts, [&](std::size_t host) { return tenants[host].empty(); });
    const ResourceBook book(cluster_, ResourceBook::Defaults::none);
    for (const Shape* shape : isolated_) {
      for (const std::size_t host : hosts) {
        if (book.demands(*shape).any && holds_its_share(book, *shape, host)) claim(shape, host);
      }
      for (const std::size_t host : hosts) claim(shape, host);
      // No host has an empty name, so this keeps one that got none off the others' hosts.
      cluster_.confine(*shape, owned[shape].empty() ? std::set<std::string>{""} : owned[shape]);
    }
    return clear_hosts(tenants, owners);
  }

  bool holds_its_share(const ResourceBook& book, const Shape& shape, std::size_t host) const {
    Resources all_hosts;
    for (const std::size_t node : cluster_.hosts()[host].nodes) {
      all_hosts.add(book.capacity_of(*cluster_.nodes()[node].spec),
                    std::min(isolated_hosts_of(cluster_, shape), 1000));
    }
    return all_hosts.covers(book.whole_demand(shape));
  }

  std::vector<std::size_t> clear_hosts(const std::vector<std::vector<Tenant>>& tenants,
                                       const Shapes& owners) {
    std::vector<std::size_t> reserved;
    for (std::size_t host = 0; host < tenants.size(); ++host) {
      if (owners[host] != nullptr) reserved.push_back(host);
      for (const Tenant& tenant : tenants[host]) {
        if (tenant.shape == owners[host]) continue;
        if (owners[host] != nullptr) evict(cluster_, tenant, *owners[host]);
        if (isolated_hosts_of(cluster_, *tenant.shape) > 0)
          cluster_.free(*tenant.shape, tenant.slot);
      }
    }
    return reserved;
  }

  Cluster cluster_;
  Shapes isolated_;
  Shapes sharing_;
  std::set<const Shape*> to_rebalance_;
  std::int64_t steps_per_executor_;
  std::int64_t changes_ = 0;
  std::map<const Shape*, std::int64_t> tried_at_;
};

}  // namespace

Decisions schedule_traffic(const Snapshot& snapshot) { return Round(snapshot).run(); }

}  // namespace gale::scheduler
