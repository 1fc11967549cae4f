#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/assignment.hpp"
#include "model/stats.hpp"
#include "model/tasks.hpp"

namespace gale::model {

/// What a topology's workers have done, the lost ones as far as they had reported it.
struct Totals {
  struct Component {
    std::uint64_t executed = 0;
    std::uint64_t emitted = 0;
    std::uint64_t untracked = 0;
    std::uint64_t acked = 0;
    std::uint64_t failed = 0;
    std::uint64_t dropped = 0;
    std::uint64_t errors = 0;
    double cpu_seconds = 0;
    std::string last_error;
    std::map<std::string, std::uint64_t> counters;
    std::map<std::string, double> gauges;  // summed over the tasks
    /// Counts are summed, and each quantile is that of the worst task.
    std::map<std::string, HistogramSummary> histograms;
  };

  struct Edge {
    std::uint64_t bytes = 0;
    std::uint64_t crossing_bytes = 0;  // between workers
  };

  /// `stats` must be of `topology`.
  void add(const TopologySpec& topology, const TaskTable& tasks, const WorkerStats& stats);
  /// Drops what describes a moment, not a sum, when its worker is gone.
  void forget_levels();

  std::map<std::size_t, Component> components;
  std::map<std::pair<std::size_t, std::size_t>, Edge> edges;
  std::uint64_t spouts_acked = 0;
  std::uint64_t spouts_failed = 0;
  std::uint64_t executed = 0;
  std::uint64_t peak_worker_bytes = 0;
  std::uint64_t refused_connections = 0;
  std::vector<TaskId> full_ledgers;
};

}  // namespace gale::model
