#include "model/tasks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/settings.hpp"

namespace gale::model {

std::string to_string(Executor executor) {
  if (executor.size() == 1) return std::to_string(executor.first);
  return fmt::format("{}-{}", executor.first, executor.last);
}

std::vector<int> divide(int total, int parts) {
  std::vector<int> sizes(parts, total / parts);
  std::fill_n(sizes.begin(), total % parts, (total / parts) + 1);
  return sizes;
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
    for (const int size : divide(tasks, std::min(tasks, component.parallelism))) {
      executors_.push_back({next, next + size - 1});
      next += size;
    }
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
