#include "model/totals.hpp"

#include <algorithm>
#include <set>

namespace gale::model {
namespace {

void add_task(Totals::Component& total, const TaskStats& task) {
  total.executed += task.executed;
  total.emitted += task.emitted;
  total.untracked += task.untracked;
  total.acked += task.acked;
  total.failed += task.failed;
  total.dropped += task.dropped;
  total.errors += task.errors;
  if (!task.last_error.empty()) total.last_error = task.last_error;
  for (const auto& [name, count] : task.counters) total.counters[name] += count;
  for (const auto& [name, level] : task.gauges) total.gauges[name] += level;
  for (const auto& [name, part] : task.histograms) {
    HistogramSummary& all = total.histograms[name];
    all = {all.count + part.count, std::max(all.p50, part.p50), std::max(all.p99, part.p99),
           std::max(all.max, part.max)};
  }
}

}  // namespace

void Totals::add(const TopologySpec& topology, const TaskTable& tasks, const WorkerStats& stats) {
  peak_worker_bytes = std::max(peak_worker_bytes, stats.peak_resident_bytes);
  refused_connections += stats.refused_connections;
  std::set<TaskId> local;
  for (const ExecutorStats& executor : stats.executors) local.insert(executor.executor.first);

  for (const ExecutorStats& executor : stats.executors) {
    const std::size_t index = tasks.component_of(executor.executor.first);
    components[index].cpu_seconds += executor.cpu_seconds;
    if (executor.ledger_full) full_ledgers.push_back(executor.executor.first);
    for (const auto& [receiver, bytes] : executor.bytes_to) {
      Edge& edge = edges[{index, tasks.component_of(receiver)}];
      edge.bytes += bytes;
      if (!local.contains(receiver)) edge.crossing_bytes += bytes;
    }
    for (const TaskStats& task : executor.tasks) {
      add_task(components[index], task);
      executed += task.executed;
      spouts_acked += task.acked;
      if (topology.components.at(index).is_spout()) spouts_failed += task.failed;
    }
  }
}

void Totals::forget_levels() {
  full_ledgers.clear();
  for (auto& [index, component] : components) component.gauges.clear();
}

}  // namespace gale::model
