#include <algorithm>
#include <array>

#include "model/topology.hpp"
#include "scheduler/cost.hpp"
#include "scheduler/plan_format.hpp"

namespace gale::scheduler {
namespace {

template <class Range>
List list_of(const Range& items, const auto& convert) {
  List list;
  for (const auto& item : items) list.emplace_back(convert(item));
  return list;
}

template <class Range>
List list_of(const Range& items) {
  return List(items.begin(), items.end());
}

List value_of(Executor executor) { return {executor.first, executor.last}; }

Map value_of_slot(const Slot& slot) {
  return {{"supervisor", slot.supervisor}, {"port", slot.port}};
}

List value_of_workers(const Assignment& workers,
                      const std::map<Executor, std::string>& components = {}) {
  return list_of(workers, [&](const auto& worker) {
    Map entry = value_of_slot(worker.first);
    entry["executors"] = list_of(worker.second, value_of);
    if (std::ranges::all_of(worker.second,
                            [&](Executor executor) { return components.contains(executor); })) {
      entry["components"] =
          list_of(worker.second, [&](Executor executor) { return components.at(executor); });
    }
    return entry;
  });
}

Map value_of_supervisor(const Supervisor& supervisor) {
  Map entry{{"id", supervisor.id},
            {"host", supervisor.host},
            {"ports", list_of(supervisor.ports)},
            {"uptime_secs", supervisor.uptime_secs}};
  if (supervisor.cpu) entry["cpu"] = *supervisor.cpu;
  if (supervisor.memory_mb) entry["memory_mb"] = *supervisor.memory_mb;
  if (!supervisor.resources.empty())
    entry["resources"] = Map(supervisor.resources.begin(), supervisor.resources.end());
  if (!supervisor.rack.empty()) entry["rack"] = supervisor.rack;
  return entry;
}

Map value_of_component(const Component& component) {
  int tasks = 0;
  for (const Executor executor : component.executors) tasks += executor.size();
  Map entry{{"id", component.id},
            {"kind", component.is_spout ? "spout" : "bolt"},
            {"executors", component.executors.size()},
            {"tasks", tasks},
            {"executor_list", list_of(component.executors, value_of)},
            {"config", component.config.entries()}};
  if (component.load) entry["load"] = *component.load;
  if (component.shared_memory.empty()) return entry;
  entry["shared_memory"] = list_of(component.shared_memory, [](const SharedMemory& region) {
    return Map{{"name", region.name},
               {"on_heap_mb", region.on_heap_mb},
               {"off_heap_worker_mb", region.off_heap_worker_mb},
               {"off_heap_node_mb", region.off_heap_node_mb}};
  });
  return entry;
}

Map value_of_topology(const std::pair<const std::string, Topology>& named) {
  const auto& [id, topology] = named;
  const auto value_of_edge = [](const Edge& edge) {
    return Map{{"from", edge.from},
               {"to", edge.to},
               {"rate", edge.rate},
               {"grouping", model::kGroupingNames.at(static_cast<std::size_t>(edge.grouping))}};
  };
  Map entry{{"id", id},
            {"workers", topology.workers},
            {"uptime_secs", topology.uptime_secs},
            {"config", topology.config.entries()},
            {"components", list_of(topology.components, value_of_component)},
            {"edges", list_of(topology.edges, value_of_edge)},
            {"assignment", value_of_workers(topology.assignment)}};
  if (!topology.name.empty()) entry["name"] = topology.name;
  if (!topology.owner.empty()) entry["owner"] = topology.owner;
  if (!topology.previous.empty())
    entry["previous"] = value_of_workers(topology.previous, topology.previous_components);
  if (topology.rebalance != Rebalance::none)
    entry["rebalance"] = topology.rebalance == Rebalance::plain ? "plain" : "reassign";
  return entry;
}

Map value_of_decision(const Cluster& cluster, const Shape& shape, const Decision& decision) {
  const Assignment& before = running_workers(*shape.spec);
  Map entry{{"id", shape.id},
            {"status", name_of(decision.status)},
            {"reasons", list_of(decision.reasons)},
            {"assignment", value_of_workers(decision.assignment)},
            {"moved", moves_between(before, decision.assignment).size()}};
  if (decision.status != Status::unscheduled) {
    const Quality quality = quality_of(cluster, shape, decision.assignment);
    entry.insert({{"cost", quality.cost},
                  {"imbalance", quality.imbalance},
                  {"between_hosts", quality.between_hosts},
                  {"between_workers", quality.between_workers}});
  }
  if (!decision.explanations.empty()) {
    entry["explanations"] = list_of(decision.explanations, [](const auto& note) {
      return Map{{"executor", value_of(note.first)}, {"reason", note.second}};
    });
  }
  if (decision.allowances.empty()) return entry;
  entry["allowances"] = list_of(decision.allowances, [](const auto& worker) {
    Map allowance = value_of_slot(worker.first);
    allowance.insert(
        {{"memory_bytes", worker.second.memory_bytes}, {"cpu_slots", worker.second.cpu_slots}});
    return allowance;
  });
  return entry;
}

}  // namespace

std::string write_snapshot(const Snapshot& snapshot) {
  return to_string(Map{{"supervisors", list_of(snapshot.supervisors, value_of_supervisor)},
                       {"topologies", list_of(snapshot.topologies, value_of_topology)},
                       {"blacklist", list_of(snapshot.blacklist)},
                       {"greylist", list_of(snapshot.greylist)},
                       {"config", snapshot.config.entries()},
                       {"explain", snapshot.explain}});
}

Value describe_decisions(const Snapshot& snapshot, const Decisions& decisions) {
  const Cluster cluster(snapshot);
  return Map{{"topologies", list_of(cluster.shapes(), [&](const Shape& shape) {
                return value_of_decision(cluster, shape, decisions.at(shape.id));
              })}};
}

std::string_view name_of(Status status) {
  constexpr std::array<std::string_view, 3> kNames = {"scheduled", "partial", "unscheduled"};
  return kNames.at(static_cast<std::size_t>(status));
}

}  // namespace gale::scheduler
