#pragma once

#include <fmt/format.h>

#include <map>
#include <numeric>
#include <string>

#include "scheduler/scheduler.hpp"

namespace gale::scheduler {

/// Each supervisor is alone on its host, with so many ports from 6700.
inline std::vector<model::SupervisorInfo> supervisors(const std::map<std::string, int>& slots) {
  std::vector<model::SupervisorInfo> all;
  for (const auto& [id, count] : slots) {
    all.push_back({id, id, std::vector<int>(count)});
    std::iota(all.back().ports.begin(), all.back().ports.end(), 6700);
  }
  return all;
}

/// "a:6700 {1, 3-4} b:6700 {2}"
inline std::string show(const model::Assignment& assignment) {
  std::vector<std::string> workers;
  for (const auto& [slot, executors] : assignment) {
    std::vector<std::string> names;
    for (const model::Executor executor : executors) names.push_back(to_string(executor));
    workers.push_back(fmt::format("{} {{{}}}", to_string(slot), fmt::join(names, ", ")));
  }
  return fmt::to_string(fmt::join(workers, " "));
}

inline std::vector<model::Executor> single_tasks(int count) {
  std::vector<model::Executor> executors;
  for (TaskId task = 1; task <= count; ++task) executors.push_back({task, task});
  return executors;
}

}  // namespace gale::scheduler
