#include "scheduler/traffic_placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <ranges>
#include <span>

#include "scheduler/annealing.hpp"
#include "scheduler/packing.hpp"
#include "scheduler/slot_picker.hpp"
#include "scheduler/traffic_explanations.hpp"

namespace gale::scheduler {
namespace {

constexpr std::size_t kNowhere = Arrangement::kNowhere;

/// How many executors with this demand fit.
std::int64_t how_many_fit(const Resources& room, const Resources& demand) {
  std::int64_t count = INT_MAX;
  for (std::size_t kind = 0; kind < Resources::kMaxKinds; ++kind) {
    if (demand[kind] > 0)
      count = std::min(count, std::max<std::int64_t>(room[kind], 0) / demand[kind]);
  }
  return count;
}

/// Where demands are declared, a supervisor is better the more of the topology it could hold.
SlotPicker::Preferences preferences_for(const Cluster& cluster, const Shape& shape,
                                        const ResourceBook& book, bool heeds_favourites) {
  const Demands& demands = book.demands(shape);
  const auto executors = std::ssize(shape.executors);
  std::map<Resources, std::int64_t> kinds_of_executor;
  for (std::size_t part = 0; demands.any && part < shape.parts.size(); ++part) {
    kinds_of_executor[demands.parts[part].resources] += std::ssize(shape.parts[part].executors);
  }

  SlotPicker::Preferences preferences;
  for (std::size_t node = 0; node < cluster.nodes().size(); ++node) {
    std::int64_t fitting = demands.any ? 0 : executors;
    std::int64_t most = fitting;
    bool lacks_a_kind = false;
    for (const auto& [demand, count] : kinds_of_executor) {
      const std::int64_t fit = std::min(count, how_many_fit(book.room()[node], demand));
      fitting += fit;
      most = std::max(most, std::min(executors, how_many_fit(book.room()[node], demand)));
      lacks_a_kind = lacks_a_kind || (fit == 0 && count > 0);
    }
    preferences.tiers.push_back(heeds_favourites ? tier_of(cluster, shape, cluster.nodes()[node])
                                                 : 0);
    preferences.ranks.push_back(static_cast<int>((lacks_a_kind ? executors : 0) - fitting));
    preferences.most_workers.push_back(static_cast<int>(std::min(most, fitting)));
  }
  return preferences;
}

/// One try at a topology, on one choice of slots.
class Attempt {
 public:
  struct Terms {
    bool rebalances;
    std::int64_t steps;
    bool heeds_favourites;
    bool heeds_default_heap;
  };

  /// The cluster holds the workers that the topology keeps. `before` has where its executors are.
  Attempt(Cluster& cluster, const Shape& shape, const ResourceBook& book, const Assignment& before,
          Terms terms)
      : cluster_(cluster),
        shape_(shape),
        book_(book),
        before_(before),
        terms_(terms),
        demands_(book.demands(shape)),
        homes_(shape.executors.size(), kNowhere),
        starts_(homes_),
        is_pinned_(shape.executors.size()) {
    if (!terms.heeds_default_heap) demands_.max_heap = INT64_MAX;
  }

  /// Returns why it failed, or nothing.
  std::optional<std::string> run() {
    choose_slots();
    if (slots_.empty())
      return "no slot is free where it may run, or none has the resources for an executor";
    const bool has_all_it_can =
        slots_.size() == cluster_.held(shape_).size() && !cluster_.has_unassigned(shape_);
    if (has_all_it_can && !terms_.rebalances) return "no more slots are free where it may run";

    Arrangement arrangement(cluster_, shape_, demands_, book_.room(), slots_, homes_);
    std::vector<std::size_t> homeless;
    for (std::size_t executor = 0; executor < homes_.size(); ++executor) {
      if (homes_[executor] != kNowhere) arrangement.move(executor, homes_[executor]);
    }
    // Rules that running workers break already must not keep others from being placed.
    const double tolerated = before_.empty() ? 0 : arrangement.excess();
    for (std::size_t executor = 0; executor < homes_.size(); ++executor) {
      if (starts_[executor] != kNowhere) arrangement.move(executor, starts_[executor]);
      if (arrangement.worker_of(executor) == kNowhere) homeless.push_back(executor);
    }
    pack_heaviest_first(arrangement, homeless);
    search(arrangement, homeless, tolerated);
    if (arrangement.excess() > tolerated) {
      return fmt::format("no placement on {} workers was found: {}", slots_.size(),
                         arrangement.broken_rule(book_));
    }
    commit(arrangement);
    return std::nullopt;
  }

 private:
  std::size_t add_slot(const Slot& slot) {
    slots_.push_back(slot);
    return index_of_slot_[slot] = slots_.size() - 1;
  }

  void settle_in(const Assignment& workers) {
    for (const auto& [slot, executors] : workers) {
      const auto worker = index_of_slot_.find(slot);
      if (worker == index_of_slot_.end()) continue;
      for (const Executor executor : executors)
        homes_[shape_.index_of(executor).value()] = worker->second;
    }
  }

  void choose_slots() {
    for (const auto& [slot, executors] : cluster_.held(shape_)) add_slot(slot);
    settle_in(cluster_.held(shape_));
    SlotPicker picker(cluster_, shape_,
                      preferences_for(cluster_, shape_, book_, terms_.heeds_favourites));
    const int spare = cluster_.available_count() - shape_.options.reserved_slots;
    auto wanted = static_cast<std::size_t>(std::min<std::ptrdiff_t>(
        shape_.wanted_workers(), std::ssize(slots_) + std::clamp(spare, 0, picker.available())));

    wanted = std::min(wanted, open_pinned_workers(picker, wanted));
    const bool returns = before_.empty() && shape_.options.use_old_assignment;
    const Assignment former = returns ? old_workers(picker, wanted) : Assignment();
    while (slots_.size() < wanted) add_slot(picker.next().value());
    settle_in(returns ? former : before_);
  }

  /// Returns the most workers that the executors can then fill.
  std::size_t open_pinned_workers(SlotPicker& picker, std::size_t wanted) {
    const auto claims = shape_.pinned_executors();
    std::set<std::size_t> pinned_workers;
    for (std::size_t i = 0; i < claims.size(); ++i) {
      if (claims[i].empty()) continue;
      // A pin whose executors run together is in force. One that finds no slot is let go.
      const std::size_t home = homes_[claims[i].front()];
      const auto is_there = [&](std::size_t executor) { return homes_[executor] == home; };
      if (!std::ranges::all_of(claims[i], is_there) ||
          (home == kNowhere && slots_.size() >= wanted))
        continue;
      const Pin& pin = shape_.options.pins[i];
      const std::size_t worker =
          home != kNowhere ? home : add_slot(picker.next_on(pin.host, pin.port).value());
      pinned_workers.insert(worker);
      for (const std::size_t executor : claims[i]) {
        starts_[executor] = worker;
        is_pinned_[executor] = true;
      }
    }
    return std::max(slots_.size(), pinned_workers.size() +
                                       std::count(is_pinned_.begin(), is_pinned_.end(), false));
  }

  /// Opens the last assignment's workers again, in their old slots if those can be had.
  Assignment old_workers(SlotPicker& picker, std::size_t wanted) {
    const Assignment old = shape_.surviving_previous(true);
    if (slots_.size() + old.size() > wanted) return {};
    Assignment reopened = picker.reopen(old);
    for (const auto& [slot, executors] : reopened) add_slot(slot);
    return reopened;
  }

  void search(Arrangement& arrangement, const std::vector<std::size_t>& homeless,
              double tolerated) const {
    std::vector<bool> is_movable(homes_.size());
    const bool keeps_homes = !terms_.rebalances && homeless.size() < homes_.size();
    if (keeps_homes && !homeless.empty()) {
      for (const std::size_t executor : homeless) is_movable[executor] = true;
      level(arrangement, is_movable);
      anneal(arrangement, is_movable, Aim::least_cost,
             terms_.steps * std::ssize(homeless) / std::ssize(homes_));
      tidy(arrangement, is_movable);
    }
    const auto is_filled = [&](std::size_t worker) { return !arrangement.members(worker).empty(); };
    if (keeps_homes && arrangement.overload() == 0 && arrangement.excess() <= tolerated &&
        std::ranges::all_of(std::views::iota(std::size_t{0}, slots_.size()), is_filled)) {
      return;
    }
    is_movable = is_pinned_;
    is_movable.flip();
    level(arrangement, is_movable);
    anneal(arrangement, is_movable, keeps_homes ? Aim::fewest_moves : Aim::least_cost,
           terms_.steps);
    tidy(arrangement, is_movable);
  }

  void commit(Arrangement& arrangement) {
    Assignment assignment = arrangement.assignment();
    const Quality quality = quality_of(cluster_, shape_, assignment);
    std::string reason =
        fmt::format("{} workers at an imbalance of {:.2f}", assignment.size(), quality.imbalance);
    if (quality.total_rate > 0) {
      reason +=
          fmt::format(", with {:.0f}% of the traffic between hosts and {:.0f}% between workers",
                      100 * quality.between_hosts / quality.total_rate,
                      100 * quality.between_workers / quality.total_rate);
    }
    if (!before_.empty())
      reason += fmt::format("; it moves {} of the executors that run",
                            moves_between(before_, assignment).size());
    if (arrangement.overload() > 0)
      reason += "; its pins, constraints or resources allow no better balance";
    cluster_.explain(shape_, std::move(reason));
    explain_arrangement(cluster_, arrangement, is_pinned_, terms_.rebalances);
    cluster_.replace(shape_, std::move(assignment));
  }

  Cluster& cluster_;
  const Shape& shape_;
  const ResourceBook& book_;
  const Assignment& before_;
  Terms terms_;
  Demands demands_;
  std::vector<Slot> slots_;
  std::map<Slot, std::size_t> index_of_slot_;
  std::vector<std::size_t> homes_;
  std::vector<std::size_t> starts_;  // where pins put executors
  std::vector<bool> is_pinned_;
};

/// The workers that it may keep: all, or the busiest if it has too many. A rebalance also lets go
/// of slots that it would not be given now, and of all if it is to reassign.
Assignment workers_to_keep(const Cluster& cluster, const Shape& shape, bool rebalances) {
  Assignment kept = cluster.held(shape);
  const std::set<std::string>& only_hosts = shape.options.only_hosts;
  std::erase_if(kept, [&](const auto& worker) {
    const auto node = cluster.node_of(worker.first);
    if (!rebalances || !node) return false;
    return shape.spec->rebalance == Rebalance::reassign || !shape.options.pins.empty() ||
           shape.options.single_node || !cluster.is_assignable(worker.first) ||
           (!only_hosts.empty() && !only_hosts.contains(cluster.nodes()[*node].spec->host));
  });
  if (std::ssize(kept) <= shape.wanted_workers()) return kept;

  std::vector<std::pair<std::size_t, Slot>> by_size;
  for (const auto& [slot, executors] : kept) by_size.emplace_back(executors.size(), slot);
  std::ranges::stable_sort(by_size, std::greater(), &std::pair<std::size_t, Slot>::first);
  for (const auto& [size, slot] : std::span(by_size).subspan(shape.wanted_workers()))
    kept.erase(slot);
  return kept;
}

}  // namespace

bool place_for_traffic(Cluster& cluster, const Shape& shape, const ResourceBook& book,
                       bool rebalances, std::int64_t steps) {
  const Assignment before = cluster.replace(shape, workers_to_keep(cluster, shape, rebalances));
  // Favoured hosts and Storm's default heap are wishes, and give way if nothing else helps.
  const TopologyOptions& options = shape.options;
  const bool has_favourites = !options.favoured_hosts.empty() ||
                              !options.unfavoured_hosts.empty() ||
                              !cluster.snapshot().greylist.empty();
  const bool has_default_heap = !options.max_heap_mb && book.demands(shape).any;
  std::optional<std::string> failure =
      Attempt(cluster, shape, book, before, {rebalances, steps, true, true}).run();
  if (failure && has_default_heap)
    failure = Attempt(cluster, shape, book, before, {rebalances, steps, true, false}).run();
  if (failure && has_favourites) {
    failure =
        Attempt(cluster, shape, book, before, {rebalances, steps, false, !has_default_heap}).run();
  }
  if (!failure) return cluster.held(shape) != before;

  cluster.replace(shape, before);
  cluster.explain(shape, *std::move(failure));
  return false;
}

bool spread_one_worker(Cluster& cluster, const Shape& shape, const ResourceBook& book) {
  std::map<std::size_t, std::vector<Slot>> by_host;
  for (const auto& [slot, executors] : cluster.held(shape)) {
    if (const auto node = cluster.node_of(slot))
      by_host[cluster.nodes()[*node].host].push_back(slot);
  }
  if (by_host.empty() || !shape.options.pins.empty()) return false;
  const std::vector<Slot> crowd = std::ranges::max_element(by_host, {}, [](const auto& host) {
                                    return host.second.size();
                                  })->second;

  SlotPicker::Preferences preferences = preferences_for(cluster, shape, book, true);
  for (std::size_t node = 0; node < cluster.nodes().size(); ++node) {
    if (cluster.nodes()[node].spec->uptime_secs < cluster.options().idle_uptime_secs)
      preferences.most_workers[node] = 0;
  }
  const int from_tier = preferences.tiers[cluster.node_of(crowd.back()).value()];
  const auto to = SlotPicker(cluster, shape, std::move(preferences)).next();
  if (!to) return false;
  const Cluster::Node& node = cluster.nodes()[cluster.node_of(*to).value()];
  if (by_host[node.host].size() + 2 > crowd.size() || tier_of(cluster, shape, node) > from_tier)
    return false;

  const auto excess = [&] {
    Occupancy occupancy(shape, book.demands(shape), book.room());
    occupancy.add_held(cluster);
    return occupancy.excess();
  };
  const double tolerated = excess();
  Assignment after = cluster.held(shape);
  const std::vector<Executor>& executors = after[*to] = after.at(crowd.back());
  after.erase(crowd.back());
  Assignment before = cluster.replace(shape, after);
  if (excess() > tolerated) {
    cluster.replace(shape, std::move(before));
    return false;
  }
  const std::string reason = fmt::format("worker {} moved to {}, to spread over the hosts",
                                         to_string(crowd.back()), to_string(*to));
  for (const Executor executor : executors)
    cluster.explain(shape, executor, [&] { return "its " + reason; });
  cluster.explain(shape, reason);
  return true;
}

}  // namespace gale::scheduler
