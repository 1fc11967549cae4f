#pragma once

// From components to tasks and executors, numbered as in Storm without ackers.

#include <span>
#include <string>
#include <vector>

#include "model/assignment.hpp"
#include "model/topology.hpp"

namespace gale::model {

/// The sizes of `parts` near-equal parts of `total`, larger first. Some may be 0.
std::vector<int> divide(int total, int parts);

/// Cuts `tasks` ids, from `first`, into at most `executors` near-equal ranges, larger first.
std::vector<Executor> partition_tasks(TaskId first, int tasks, int executors);

/// Needs valid settings.
std::int64_t task_count(const TopologySpec& topology, const Component& component);

/// The executors of a resolved topology.
class TaskTable {
 public:
  explicit TaskTable(const TopologySpec& topology);

  /// In task order. An executor's position here is its *index*.
  const std::vector<Executor>& executors() const { return executors_; }
  std::span<const Executor> executors_of(std::size_t component) const;
  /// The index of a component's first executor.
  std::size_t first_executor_of(std::size_t component) const { return starts_[component]; }
  /// All the tasks of a component, as one range.
  Executor tasks_of(std::size_t component) const;

  std::size_t executor_of(TaskId task) const;
  std::size_t component_of(TaskId task) const;

 private:
  std::vector<Executor> executors_;
  std::vector<std::size_t> starts_;  // per component, and one past the last
};

}  // namespace gale::model
