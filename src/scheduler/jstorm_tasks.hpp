#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "scheduler/cluster.hpp"
#include "scheduler/lazy_heap.hpp"

namespace gale::scheduler {

/// Matches executors to workers by JStorm's second and third principles. In falling priority: keep
/// the tasks of one component apart, even out the numbers of tasks, and put neighbours together.
/// Each compares workers first and then their supervisors.
class TaskMatcher {
 public:
  struct Worker {
    Slot slot;
    std::vector<std::size_t> executors;
    /// It takes no more once it has this many tasks.
    int task_limit;
  };

  /// `workers` are all of the topology's, in slot order, with what they hold already.
  TaskMatcher(Cluster& cluster, const Shape& shape, std::vector<Worker> workers);

  /// Returns the executor for which there was no place, if any.
  std::optional<std::size_t> place(std::vector<std::size_t> executors);
  const std::vector<Worker>& workers() const { return workers_; }

 private:
  using Key = std::array<int, 7>;

  /// Counts of tasks, in one worker or on one supervisor.
  struct Tally {
    int all = 0;
    int of_part = 0;  // the one that is being placed
    int of_neighbours = 0;
  };

  void count(std::size_t executor, std::size_t worker);
  void turn_to(std::size_t part);
  std::optional<Key> key_of(std::size_t worker) const;
  std::string explain_choice(std::size_t winner) const;

  Cluster& cluster_;
  const Shape& shape_;
  std::vector<Worker> workers_;
  std::vector<std::size_t> supervisor_of_;
  std::vector<std::size_t> worker_of_;  // by executor
  std::vector<Tally> in_worker_;
  std::vector<Tally> on_supervisor_;
  std::size_t empty_workers_ = 0;
  std::size_t part_ = SIZE_MAX;
  bool must_fill_empty_ = false;
};

}  // namespace gale::scheduler
