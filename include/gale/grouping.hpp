#pragma once

#include <span>
#include <vector>

#include "gale/basics.hpp"
#include "gale/tuple.hpp"

namespace gale {

/// A custom grouping. Each emitting task owns an instance and calls it from its own thread.
class Grouping {
 public:
  virtual ~Grouping() = default;

  /// `targets` are the subscriber's tasks, in ascending order.
  virtual void prepare(std::span<const TaskId> targets) = 0;

  /// Adds to `chosen`, which starts empty, each target that is to get `tuple`.
  virtual void choose(const Tuple& tuple, std::vector<TaskId>& chosen) = 0;
};

}  // namespace gale
