#include "model/tasks.hpp"

#include <algorithm>

#include "model/settings.hpp"

namespace gale::model {

std::vector<int> divide(int total, int parts) {
  std::vector<int> sizes(parts, total / parts);
  std::fill_n(sizes.begin(), total % parts, (total / parts) + 1);
  return sizes;
}

std::vector<Executor> partition_tasks(TaskId first, int tasks, int executors) {
  std::vector<Executor> ranges;
  if (tasks == 0 || executors == 0) return ranges;
  for (const int size : divide(tasks, std::min(tasks, executors))) {
    ranges.push_back({first, first + size - 1});
    first += size;
  }
  return ranges;
}

std::int64_t task_count(const TopologySpec& topology, const Component& component) {
  const Settings settings = settings_of(topology.config_of(component));
  const std::int64_t wanted = settings.tasks.value_or(component.parallelism);
  return std::min(wanted, settings.max_task_parallelism.value_or(wanted));
}

TaskTable::TaskTable(const TopologySpec& topology) {
  TaskId next = 1;
  for (const Component& component : topology.components) {
    starts_.push_back(executors_.size());
    const auto tasks = static_cast<int>(task_count(topology, component));
    std::ranges::copy(partition_tasks(next, tasks, component.parallelism),
                      std::back_inserter(executors_));
    next += tasks;
  }
  starts_.push_back(executors_.size());
}

std::span<const Executor> TaskTable::executors_of(std::size_t component) const {
  return std::span(executors_)
      .subspan(starts_[component], starts_[component + 1] - starts_[component]);
}

Executor TaskTable::tasks_of(std::size_t component) const {
  return {executors_of(component).front().first, executors_of(component).back().last};
}

std::size_t TaskTable::executor_of(TaskId task) const {
  return std::ranges::lower_bound(executors_, task, {}, &Executor::last) - executors_.begin();
}

std::size_t TaskTable::component_of(TaskId task) const {
  return std::ranges::upper_bound(starts_, executor_of(task)) - starts_.begin() - 1;
}

}  // namespace gale::model
