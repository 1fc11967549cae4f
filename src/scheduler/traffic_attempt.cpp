#include "scheduler/traffic_attempt.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "scheduler/annealing.hpp"
#include "scheduler/packing.hpp"
#include "scheduler/traffic_explanations.hpp"
#include "scheduler/traffic_slots.hpp"

namespace gale::scheduler {
namespace {

constexpr std::size_t kNowhere = Arrangement::kNowhere;

}  // namespace

TrafficAttempt::TrafficAttempt(Cluster& cluster, const Shape& shape, const ResourceBook& book,
                               const Assignment& before, Terms terms)
    : cluster_(cluster),
      shape_(shape),
      book_(book),
      before_(before),
      terms_(terms),
      demands_(book.demands(shape)),
      homes_(shape.executors.size(), kNowhere),
      starts_(homes_),
      is_pinned_(homes_.size()),
      is_movable_(homes_.size()) {
  if (!terms.heeds_default_heap) demands_.max_heap = INT64_MAX;
}

std::optional<std::string> TrafficAttempt::run() {
  choose_slots();
  const bool lacks_nothing = !cluster_.has_unassigned(shape_);
  const bool has_new_slots = slots_.size() > cluster_.held(shape_).size();
  const auto is_open = [&](const Slot& slot) { return cluster_.is_assignable(slot); };
  if (lacks_nothing ? !has_new_slots && !terms_.rebalances : std::ranges::none_of(slots_, is_open))
    return why_no_slot();

  Arrangement arrangement(cluster_, shape_, demands_, book_.room(), slots_, homes_);
  for (std::size_t executor = 0; executor < homes_.size(); ++executor) {
    const std::size_t home = homes_[executor];
    if (home != kNowhere) arrangement.move(executor, home);
    is_movable_[executor] =
        !is_pinned_[executor] && (home == kNowhere || !cluster_.is_out_of_reach(slots_[home]));
  }
  // Rules that running workers break already must not keep others from being placed.
  if (!before_.empty() && !terms_.rebalances) arrangement.tolerate_what_is();

  std::vector<std::size_t> homeless;
  for (std::size_t executor = 0; executor < homes_.size(); ++executor) {
    if (starts_[executor] != kNowhere) arrangement.move(executor, starts_[executor]);
    if (arrangement.worker_of(executor) == kNowhere) homeless.push_back(executor);
  }
  pack_heaviest_first(arrangement, homeless);
  search(arrangement, homeless);
  if (arrangement.excess() > 0) {
    const bool more_would_help = std::cmp_greater(workers_needed_, shape_.spec->workers);
    return fmt::format("no placement on {} was found: {}{}", counted(slots_.size(), "worker"),
                       arrangement.broken_rule(book_),
                       more_would_help
                           ? fmt::format("; raise topology.workers to {} or more", workers_needed_)
                           : "");
  }
  commit(arrangement);
  return std::nullopt;
}

std::size_t TrafficAttempt::add_slot(const Slot& slot) {
  slots_.push_back(slot);
  return index_of_slot_[slot] = slots_.size() - 1;
}

void TrafficAttempt::settle_in(const Assignment& workers) {
  for (const auto& [slot, executors] : workers) {
    const auto worker = index_of_slot_.find(slot);
    if (worker == index_of_slot_.end()) continue;
    for (const Executor executor : executors)
      homes_[shape_.index_of(executor).value()] = worker->second;
  }
}

void TrafficAttempt::choose_slots() {
  for (const auto& [slot, executors] : cluster_.held(shape_)) add_slot(slot);
  settle_in(cluster_.held(shape_));
  SlotPicker picker(cluster_, shape_,
                    preferences_for(cluster_, shape_, book_, !terms_.goes_by_need));
  const int spare =
      std::clamp(cluster_.available_count() - shape_.options.reserved_slots, 0, picker.available());
  std::size_t wanted = std::min<std::size_t>(shape_.wanted_workers(), slots_.size() + spare);
  wanted = std::min(wanted, open_pinned_workers(picker, wanted));

  Assignment former;
  if (terms_.goes_by_need) {
    const std::vector<std::size_t> needed = nodes_by_need(cluster_, shape_, book_, picker);
    workers_needed_ = slots_.size() + needed.size();
    for (const std::size_t node : needed) {
      if (slots_.size() < wanted) add_slot(picker.next_at(node));
    }
  } else if (before_.empty() && shape_.options.use_old_assignment) {
    former = open_old_workers(picker, wanted);
  }
  while (slots_.size() < wanted) add_slot(picker.next().value());
  settle_in(before_.empty() ? former : before_);
}

// Returns the most workers that the executors can then fill.
std::size_t TrafficAttempt::open_pinned_workers(SlotPicker& picker, std::size_t wanted) {
  const auto claims = shape_.pinned_executors();
  std::set<std::size_t> pinned_workers;
  for (std::size_t i = 0; i < claims.size(); ++i) {
    if (claims[i].empty()) continue;
    // A pin whose executors run together is in force. One that finds no slot is let go.
    const std::size_t home = homes_[claims[i].front()];
    const auto is_there = [&](std::size_t executor) { return homes_[executor] == home; };
    if (!std::ranges::all_of(claims[i], is_there) || (home == kNowhere && slots_.size() >= wanted))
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
  return std::max(slots_.size(),
                  pinned_workers.size() + std::count(is_pinned_.begin(), is_pinned_.end(), false));
}

Assignment TrafficAttempt::open_old_workers(SlotPicker& picker, std::size_t wanted) {
  const Assignment old = shape_.surviving_previous(true);
  if (slots_.size() + old.size() > wanted) return {};
  Assignment reopened = picker.reopen(old);
  for (const auto& [slot, executors] : reopened) add_slot(slot);
  return reopened;
}

std::string TrafficAttempt::why_no_slot() const {
  const int free = cluster_.available_count();
  std::string cause = "the cluster has no free slot";
  if (free > 0 && free <= shape_.options.reserved_slots) {
    cause = "the free slots are reserved (jstorm.reserve.workers)";
  } else if (free > 0) {
    const bool has_slots = SlotPicker(cluster_, shape_).available() > 0;
    cause = has_slots ? "no supervisor with a free slot has the resources for another executor"
                      : "no slot is free where it may run";
  }
  return fmt::format("it has {} of {}, and {}", slots_.size(),
                     counted(shape_.wanted_workers(), "worker"), cause);
}

// Tries to do without moving anything that runs.
bool TrafficAttempt::repair_in_place(Arrangement& arrangement,
                                     const std::vector<std::size_t>& homeless) const {
  std::vector<bool> is_homeless(homes_.size());
  for (const std::size_t executor : homeless) is_homeless[executor] = true;
  level(arrangement, is_homeless);
  anneal(arrangement, is_homeless, Aim::least_cost,
         terms_.steps * std::ssize(homeless) / std::ssize(homes_));
  tidy(arrangement, is_homeless);
  return arrangement.overload() == 0 && arrangement.excess() == 0 &&
         arrangement.assignment().size() == slots_.size();
}

void TrafficAttempt::search(Arrangement& arrangement,
                            const std::vector<std::size_t>& homeless) const {
  const bool is_new = std::ranges::count(homes_, kNowhere) == std::ssize(homes_);
  const bool repairs = !is_new && !terms_.rebalances;
  if (repairs && repair_in_place(arrangement, homeless)) return;

  level(arrangement, is_movable_);
  const Arrangement::Saved packed = arrangement.save();
  // A large problem gets too few steps to find the graph's shape by itself.
  if (is_new && homeless.size() == homes_.size()) {
    pack_along_the_graph(arrangement);
    level(arrangement, is_movable_);
  }
  const bool looks_better =
      arrangement.cost() < packed.cost && arrangement.assignment().size() == slots_.size();
  if (looks_better) anneal(arrangement, is_movable_, Aim::least_cost, terms_.steps);
  if (!looks_better || arrangement.excess() > packed.excess ||
      arrangement.overload() > packed.overload) {
    arrangement.restore(packed);
    anneal(arrangement, is_movable_, repairs ? Aim::fewest_moves : Aim::least_cost, terms_.steps);
  }
  tidy(arrangement, is_movable_);
}

void TrafficAttempt::commit(Arrangement& arrangement) {
  Assignment assignment = arrangement.assignment();
  const Quality quality = quality_of(cluster_, shape_, assignment);
  std::string reason = fmt::format("{} at an imbalance of {:.2f}",
                                   counted(assignment.size(), "worker"), quality.imbalance);
  if (quality.total_rate > 0) {
    reason += fmt::format(", with {:.0f}% of the traffic between hosts and {:.0f}% between workers",
                          100 * quality.between_hosts / quality.total_rate,
                          100 * quality.between_workers / quality.total_rate);
  }
  const Assignment& running = running_workers(*shape_.spec);
  if (!running.empty())
    reason += fmt::format("; it moves {} of the executors that run",
                          moves_between(running, assignment).size());
  if (arrangement.overload() > 0)
    reason += "; its pins, constraints, resources or slots allow no better balance";
  cluster_.explain(shape_, std::move(reason));
  explain_arrangement(cluster_, arrangement, is_pinned_, terms_.rebalances);
  cluster_.replace(shape_, std::move(assignment));
}

}  // namespace gale::scheduler
