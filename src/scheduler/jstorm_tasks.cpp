#include "scheduler/jstorm_tasks.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gale::scheduler {
namespace {

constexpr std::size_t kNowhere = SIZE_MAX;

// One for each place of a key, and one for a tie.
constexpr std::array<std::string_view, 8> kDecidingRules = {
    "is empty, and only as many executors as empty workers were left",
    "had the fewest tasks of this component",
    "is on the supervisor that had the fewest tasks of this component",
    "had the fewest tasks",
    "is on the supervisor that had the fewest tasks",
    "had the most tasks that exchange tuples with this one",
    "is on the supervisor that had the most tasks that exchange tuples with this one",
    "is the first in slot order of those that tied",
};

}  // namespace

TaskMatcher::TaskMatcher(Cluster& cluster, const Shape& shape, std::vector<Worker> workers)
    : cluster_(cluster),
      shape_(shape),
      workers_(std::move(workers)),
      worker_of_(shape.executors.size(), kNowhere),
      in_worker_(workers_.size()) {
  for (std::size_t worker = 0; worker < workers_.size(); ++worker) {
    if (worker == 0 || workers_[worker].slot.supervisor != workers_[worker - 1].slot.supervisor) {
      on_supervisor_.emplace_back();
    }
    supervisor_of_.push_back(on_supervisor_.size() - 1);
    for (const std::size_t executor : workers_[worker].executors) count(executor, worker);
    if (workers_[worker].executors.empty()) ++empty_workers_;
  }
}

void TaskMatcher::count(std::size_t executor, std::size_t worker) {
  worker_of_[executor] = worker;
  const int tasks = shape_.executors[executor].size();
  const bool is_current = shape_.part_of[executor] == part_;
  const bool feeds_itself =
      is_current && std::ranges::binary_search(shape_.parts[part_].neighbours, part_);
  for (Tally* tally : {&in_worker_[worker], &on_supervisor_[supervisor_of_[worker]]}) {
    tally->all += tasks;
    tally->of_part += is_current ? tasks : 0;
    tally->of_neighbours += feeds_itself ? tasks : 0;
  }
}

void TaskMatcher::turn_to(std::size_t part) {
  part_ = part;
  for (Tally& tally : in_worker_) tally = {tally.all};
  for (Tally& tally : on_supervisor_) tally = {tally.all};
  const auto add_up = [&](std::size_t counted, int Tally::* total) {
    for (const std::size_t executor : shape_.parts[counted].executors) {
      const std::size_t worker = worker_of_[executor];
      if (worker == kNowhere) continue;
      in_worker_[worker].*total += shape_.executors[executor].size();
      on_supervisor_[supervisor_of_[worker]].*total += shape_.executors[executor].size();
    }
  };
  add_up(part, &Tally::of_part);
  for (const std::size_t neighbour : shape_.parts[part].neighbours)
    add_up(neighbour, &Tally::of_neighbours);
}

std::optional<TaskMatcher::Key> TaskMatcher::key_of(std::size_t worker) const {
  const Tally& own = in_worker_[worker];
  const Tally& machine = on_supervisor_[supervisor_of_[worker]];
  if (own.all >= workers_[worker].task_limit) return std::nullopt;
  if (shape_.parts[part_].options.on_different_nodes && machine.of_part > 0) return std::nullopt;
  return Key{must_fill_empty_ && own.all > 0 ? 1 : 0,
             own.of_part,
             machine.of_part,
             own.all,
             machine.all,
             -own.of_neighbours,
             -machine.of_neighbours};
}

std::optional<std::size_t> TaskMatcher::place(std::vector<std::size_t> executors) {
  std::ranges::stable_sort(executors, {}, [&](std::size_t executor) {
    const Shape::Part& part = shape_.parts[shape_.part_of[executor]];
    return std::pair(!part.options.on_different_nodes,
                     !part.options.on_different_nodes && part.is_system());
  });

  std::optional<LazyHeap<Key>> candidates;
  for (std::size_t left = executors.size(); const std::size_t executor : executors) {
    must_fill_empty_ = left-- <= empty_workers_;  // once true it stays so, and keys only rise
    if (shape_.part_of[executor] != part_) {
      turn_to(shape_.part_of[executor]);
      candidates.emplace(workers_.size(), [this](std::size_t worker) { return key_of(worker); });
    }
    const auto winner = candidates->least();
    if (!winner) return executor;
    cluster_.explain(shape_, shape_.executors[executor], [&] { return explain_choice(*winner); });
    if (workers_[*winner].executors.empty()) --empty_workers_;
    workers_[*winner].executors.push_back(executor);
    count(executor, *winner);
  }
  return std::nullopt;
}

std::string TaskMatcher::explain_choice(std::size_t winner) const {
  std::optional<Key> runner_up;
  for (std::size_t worker = 0; worker < workers_.size(); ++worker) {
    const auto key = worker == winner ? std::nullopt : key_of(worker);
    if (key && (!runner_up || *key < *runner_up)) runner_up = key;
  }
  if (!runner_up) return "its worker was the only one that could take it";
  const Key best = key_of(winner).value();
  return fmt::format("its worker {}",
                     kDecidingRules.at(std::ranges::mismatch(best, *runner_up).in1 - best.begin()));
}

}  // namespace gale::scheduler
