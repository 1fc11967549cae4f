#include "model/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/clock.hpp"
#include "base/text.hpp"
#include "model/graph.hpp"

namespace gale::model {
namespace {

std::string format_remarks(const Component& component, const Totals::Component& total) {
  std::string text;
  const auto add = [&](const std::string& remark) {
    text += fmt::format("  {}: {}\n", component.id, printable(remark));
  };
  if (total.dropped > 0) add(format_count(total.dropped) + " emits were dropped by a full loop");
  if (total.errors > 0) {
    add(fmt::format("{} errors, the last: {}", format_count(total.errors), total.last_error));
  }
  for (const auto& [name, count] : total.counters) add(name + " = " + format_count(count));
  for (const auto& [name, level] : total.gauges) add(fmt::format("{} = {}", name, level));
  for (const auto& [name, samples] : total.histograms) {
    add(fmt::format("{} = p50 {}, p99 {}, max {} of {} samples", name, format_count(samples.p50),
                    format_count(samples.p99), format_count(samples.max),
                    format_count(samples.count)));
  }
  return text;
}

}  // namespace

std::string format_progress(const TopologySpec& topology, const Totals& totals,
                            const Totals& before, Duration period) {
  const double rate = static_cast<double>(totals.executed - before.executed) / to_seconds(period);
  std::string text = fmt::format(
      "{} acked, {} failed, {} tuples/s", format_count(totals.spouts_acked),
      format_count(totals.spouts_failed), format_count(static_cast<std::uint64_t>(rate)));
  if (!totals.full_ledgers.empty()) {
    const TaskId task = totals.full_ledgers.front();
    text += fmt::format(
        "; the ledger of {} is full",
        task_title(topology.components[TaskTable(topology).component_of(task)].id, task));
  }
  return text;
}

std::string format_summary(const TopologySpec& topology, const Totals& totals, Duration elapsed) {
  Table components = {{"component", "executed", "emitted", "untracked", "acked", "failed", "CPU"}};
  Table edges = {{"edge", "bytes", "between workers"}};
  std::string remarks;
  const Graph graph(topology);
  for (const std::size_t index : graph.order()) {
    if (!totals.components.contains(index)) continue;
    const Component& component = topology.components[index];
    const Totals::Component& total = totals.components.at(index);
    components.push_back({component.id, component.is_spout() ? "-" : format_count(total.executed),
                          format_count(total.emitted), format_count(total.untracked),
                          component.is_spout() ? format_count(total.acked) : "-",
                          format_count(total.failed), fmt::format("{:.2f} s", total.cpu_seconds)});
    for (const std::size_t next : graph.subscribers(index)) {
      const auto found = totals.edges.find({index, next});
      const Totals::Edge edge = found != totals.edges.end() ? found->second : Totals::Edge();
      edges.push_back({fmt::format("{} > {}", component.id, topology.components[next].id),
                       format_bytes(edge.bytes), format_bytes(edge.crossing_bytes)});
    }
    remarks += format_remarks(component, total);
  }
  if (totals.refused_connections > 0) {
    remarks += fmt::format("  {} connections to workers were refused\n",
                           format_count(totals.refused_connections));
  }

  const bool crosses = std::ranges::any_of(
      totals.edges, [](const auto& edge) { return edge.second.crossing_bytes > 0; });
  return fmt::format("gale: {} ran for {}; its largest worker peaked at {}\n{}{}{}", topology.name,
                     format_duration(elapsed), format_bytes(totals.peak_worker_bytes),
                     format_table(components), crosses ? format_table(edges) : "", remarks);
}

}  // namespace gale::model
