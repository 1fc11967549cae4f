// JStorm's default scheduler and its four principles:
//
//   1. Workers are spread evenly over supervisors.                          SlotPicker
//   2. Each worker gets about as many tasks as the others.                  TaskMatcher
//   3. Apart by component, then even in number, then beside neighbours.     TaskMatcher
//   4. What has been scheduled is not disturbed.                            workers_to_keep

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <numeric>

#include "base/text.hpp"
#include "scheduler/jstorm_tasks.hpp"
#include "scheduler/schedulers.hpp"
#include "scheduler/slot_picker.hpp"

namespace gale::scheduler {
namespace {

enum class Kind : std::uint8_t { fresh, monitor, plain_rebalance, reassigning_rebalance };

Assignment workers_to_keep(const Cluster& cluster, const Shape& shape, Kind kind) {
  Assignment kept;
  for (const auto& [slot, executors] : cluster.held(shape)) {
    // A snapshot hides the port of a worker that has lost an executor.
    const bool is_missing = cluster.is_out_of_reach(slot);
    const bool is_healthy =
        is_missing ||
        std::ranges::binary_search(cluster.nodes()[cluster.node_of(slot).value()].ports, slot.port);
    if ((kind == Kind::monitor && is_healthy) ||
        (kind == Kind::reassigning_rebalance && is_missing) ||
        (kind == Kind::plain_rebalance && std::ssize(kept) < shape.wanted_workers())) {
      kept.emplace(slot, executors);
    }
  }
  return kept;
}

/// One try at placing what a topology lacks. The cluster holds only the workers that are kept.
class Attempt {
 public:
  Attempt(Cluster& cluster, const Shape& shape, Kind kind)
      : cluster_(cluster), shape_(shape), kind_(kind), picker_(cluster, shape) {
    const std::vector<std::size_t> unassigned = cluster.unassigned(shape);
    needs_placing_.resize(shape.executors.size());
    for (const std::size_t executor : unassigned) needs_placing_[executor] = true;
    const auto lacking = shape.wanted_workers() - std::ssize(cluster.held(shape));
    new_workers_ = static_cast<int>(std::clamp<std::ptrdiff_t>(lacking, 0, std::ssize(unassigned)));
    if (kind == Kind::monitor) new_workers_ = std::max(new_workers_, 1);
  }

  /// Returns why it failed, or nothing.
  std::optional<std::string> run() {
    const int reserved = shape_.options.reserved_slots;
    const int usable =
        std::min(picker_.available(), std::max(0, cluster_.available_count() - reserved));
    if (usable < new_workers_) {
      return fmt::format(
          "it needs {}, but has {} where it may run{}", counted(new_workers_, "new worker"),
          counted(usable, "free slot"),
          reserved > 0 ? fmt::format(", beside the {} that are reserved", reserved) : "");
    }
    open_pinned_workers();
    open_old_workers();
    while (std::ssize(workers_) < new_workers_)
      workers_.push_back({picker_.next().value(), {}, INT_MAX});
    for (const auto& [slot, executors] : cluster_.held(shape_)) {
      workers_.push_back(
          {slot, indices_of(executors), kind_ == Kind::plain_rebalance ? INT_MAX : 0});
    }
    std::ranges::sort(workers_, {}, &TaskMatcher::Worker::slot);
    if (auto clash = find_clash_of_pins()) return clash;

    std::vector<std::size_t> rest;
    for (std::size_t executor = 0; executor < needs_placing_.size(); ++executor) {
      if (needs_placing_[executor]) rest.push_back(executor);
    }
    TaskMatcher matcher(cluster_, shape_, std::move(workers_));
    if (const auto stranded = matcher.place(std::move(rest))) return why_stranded(*stranded);
    commit(matcher.workers());
    return std::nullopt;
  }

 private:
  std::vector<std::size_t> indices_of(const std::vector<Executor>& executors) const {
    std::vector<std::size_t> indices;
    indices.reserve(executors.size());
    for (const Executor executor : executors) indices.push_back(shape_.index_of(executor).value());
    return indices;
  }

  bool all_need_placing(const std::vector<std::size_t>& executors) const {
    return !executors.empty() &&
           std::ranges::all_of(executors, [&](std::size_t i) { return needs_placing_[i]; });
  }

  void pin(const Slot& slot, const std::vector<std::size_t>& executors, const char* key) {
    const auto add_tasks = [](int sum, const Shape::Part& part) { return sum + part.tasks; };
    const int tasks = std::accumulate(shape_.parts.begin(), shape_.parts.end(), 0, add_tasks);
    workers_.push_back(
        {slot, executors, (tasks + shape_.wanted_workers() - 1) / shape_.wanted_workers()});
    for (const std::size_t executor : executors) {
      needs_placing_[executor] = false;
      pinned_.push_back(executor);
      cluster_.explain(shape_, shape_.executors[executor],
                       [&] { return fmt::format("{} pins it", key); });
    }
  }

  void open_pinned_workers() {
    const auto claims = shape_.pinned_executors();
    for (std::size_t i = 0; i < claims.size() && std::ssize(workers_) < new_workers_; ++i) {
      if (!all_need_placing(claims[i])) continue;
      const Pin& wish = shape_.options.pins[i];
      const Slot slot = picker_.next_on(wish.host, wish.port).value();
      pin(slot, claims[i], "use.userdefine.assignment");
      allowances_[slot] = wish.allowance;
    }
  }

  void open_old_workers() {
    if (!shape_.options.use_old_assignment) return;
    Assignment old = shape_.surviving_previous(true);
    std::erase_if(old,
                  [&](const auto& worker) { return !all_need_placing(indices_of(worker.second)); });
    if (std::cmp_greater(workers_.size() + old.size(), new_workers_)) return;
    for (const auto& [slot, executors] : picker_.reopen(old))
      pin(slot, indices_of(executors), "use.old.assignment");
  }

  std::optional<std::string> find_clash_of_pins() {
    std::ranges::sort(pinned_);
    std::map<std::pair<std::string, std::size_t>, std::size_t> first_there;
    for (const TaskMatcher::Worker& worker : workers_) {
      for (const std::size_t executor : worker.executors) {
        const std::size_t part = shape_.part_of[executor];
        if (!shape_.parts[part].options.on_different_nodes) continue;
        const std::size_t other =
            first_there.try_emplace({worker.slot.supervisor, part}, executor).first->second;
        if (other == executor) continue;
        if (!std::ranges::binary_search(pinned_, executor) &&
            !std::ranges::binary_search(pinned_, other))
          continue;
        return fmt::format(
            "pinned workers put two executors of '{}' on {}, against task.on.differ.node",
            shape_.parts[part].spec->id, worker.slot.supervisor);
      }
    }
    return std::nullopt;
  }

  std::string why_stranded(std::size_t executor) const {
    const Shape::Part& part = shape_.parts[shape_.part_of[executor]];
    return fmt::format(
        "no worker can take executor {} of '{}'{}", to_string(shape_.executors[executor]),
        part.spec->id,
        part.options.on_different_nodes ? ": task.on.differ.node needs a supervisor for each" : "");
  }

  void commit(const std::vector<TaskMatcher::Worker>& workers) {
    Assignment assignment;
    for (const TaskMatcher::Worker& worker : workers) {
      if (worker.executors.empty()) continue;
      std::vector<Executor>& executors =
          assignment.try_emplace(assignment.end(), worker.slot)->second;
      for (const std::size_t executor : worker.executors)
        executors.push_back(shape_.executors[executor]);
      if (cluster_.held(shape_).contains(worker.slot)) continue;
      cluster_.allow(shape_, worker.slot,
                     allowances_.try_emplace(worker.slot, shape_.options.allowance).first->second);
    }
    constexpr std::array kKindNames = {"new", "monitor", "rebalance",
                                       "rebalance with reassignment"};
    const std::size_t kept = cluster_.held(shape_).size();
    cluster_.explain(shape_, fmt::format("{}: kept {} and opened {}",
                                         kKindNames.at(static_cast<std::size_t>(kind_)),
                                         counted(kept, "worker"), assignment.size() - kept));
    cluster_.replace(shape_, std::move(assignment));
  }

  Cluster& cluster_;
  const Shape& shape_;
  Kind kind_;
  SlotPicker picker_;
  int new_workers_;
  std::vector<bool> needs_placing_;
  std::vector<std::size_t> pinned_;
  std::vector<TaskMatcher::Worker> workers_;
  std::map<Slot, Allowance> allowances_;
};

void take_turn(Cluster& cluster, const Shape& shape, Kind kind) {
  Assignment before = cluster.replace(shape, workers_to_keep(cluster, shape, kind));
  if (auto failure = Attempt(cluster, shape, kind).run()) {
    cluster.replace(shape, std::move(before));
    cluster.forget_explanations(shape);
    cluster.explain(shape, *std::move(failure));
  }
}

}  // namespace

Decisions schedule_jstorm(const Snapshot& snapshot) {
  Cluster cluster(snapshot);
  cluster.hold_previous_workers();
  for (const Shape& shape : cluster.shapes()) {
    if (shape.spec->rebalance == Rebalance::plain) take_turn(cluster, shape, Kind::plain_rebalance);
    if (shape.spec->rebalance == Rebalance::reassign)
      take_turn(cluster, shape, Kind::reassigning_rebalance);
    if (cluster.has_unassigned(shape))
      take_turn(cluster, shape, cluster.held(shape).empty() ? Kind::fresh : Kind::monitor);
  }
  return std::move(cluster).decisions();
}

}  // namespace gale::scheduler
