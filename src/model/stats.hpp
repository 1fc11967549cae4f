#pragma once

// What a worker has done since it started.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "gale/basics.hpp"
#include "model/tasks.hpp"

namespace gale::model {

struct HistogramSummary {
  std::uint64_t count = 0;
  std::uint64_t p50 = 0;
  std::uint64_t p99 = 0;
  std::uint64_t max = 0;

  bool operator==(const HistogramSummary&) const = default;
};

struct TaskStats {
  TaskId task = 0;
  std::uint64_t executed = 0;
  std::uint64_t emitted = 0;
  std::uint64_t untracked = 0;  // of `emitted`: without an id or an anchor
  std::uint64_t acked = 0;      // trees, in a spout
  std::uint64_t failed = 0;     // trees in a spout, inputs in a bolt
  std::uint64_t dropped = 0;    // emits that a full loop refused
  std::uint64_t errors = 0;
  std::string last_error;
  Positions positions;
  std::map<std::string, std::uint64_t> counters;
  std::map<std::string, double> gauges;
  std::map<std::string, HistogramSummary> histograms;

  bool operator==(const TaskStats&) const = default;
};

struct ExecutorStats {
  Executor executor;
  double cpu_seconds = 0;
  double blocked_seconds = 0;
  bool ledger_full = false;
  /// Bytes of tuples, by the first task of the executor that they went to.
  std::map<TaskId, std::uint64_t> bytes_to;
  std::vector<TaskStats> tasks;

  bool operator==(const ExecutorStats&) const = default;
};

struct WorkerStats {
  std::uint64_t peak_resident_bytes = 0;
  std::uint64_t refused_connections = 0;
  std::vector<ExecutorStats> executors;

  bool operator==(const WorkerStats&) const = default;
};

}  // namespace gale::model
