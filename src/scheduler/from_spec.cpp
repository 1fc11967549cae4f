#include "scheduler/from_spec.hpp"

#include "model/settings.hpp"
#include "model/tasks.hpp"

namespace gale::scheduler {
namespace {

using Pair = std::pair<std::string, std::string>;

/// How many copies of each tuple the edges between two components send, all together.
std::map<Pair, double> copies_between(const Topology& topology) {
  std::map<std::string_view, int> tasks;
  for (const Component& component : topology.components) {
    for (const Executor executor : component.executors) tasks[component.id] += executor.size();
  }
  std::map<Pair, double> copies;
  for (const Edge& edge : topology.edges)
    copies[{edge.from, edge.to}] += edge.grouping == GroupingKind::all ? tasks[edge.to] : 1;
  return copies;
}

}  // namespace

Topology topology_of(const model::TopologySpec& spec, const model::Measurements& measured) {
  const model::TaskTable tasks(spec);
  Topology topology{.workers = static_cast<int>(model::settings_of(spec.config).workers),
                    .config = spec.config,
                    .name = spec.name};
  for (const model::Component& component : spec.components) {
    const auto executors = tasks.executors_of(topology.components.size());
    topology.components.push_back({component.id,
                                   {executors.begin(), executors.end()},
                                   component.is_spout(),
                                   component.load,
                                   component.config});
    for (const model::Input& input : component.inputs) {
      topology.edges.push_back(
          {input.component, component.id, input.grouping, input.rate.value_or(1)});
    }
  }
  if (measured.loads.empty()) return topology;

  for (Component& component : topology.components) {
    const auto load = measured.loads.find(component.id);
    component.load = load != measured.loads.end() ? std::optional(load->second) : std::nullopt;
  }
  const std::map<Pair, double> copies = copies_between(topology);
  for (Edge& edge : topology.edges) {
    const auto rate = measured.rates.find({edge.from, edge.to});
    edge.rate = rate != measured.rates.end() ? rate->second / copies.at(rate->first) : 0;
  }
  return topology;
}

model::Measurements measurements_in(const Topology& topology) {
  model::Measurements measured;
  for (const Component& component : topology.components) {
    if (component.load) measured.loads[component.id] = *component.load;
  }
  const std::map<Pair, double> copies = copies_between(topology);
  for (const Edge& edge : topology.edges)
    measured.rates[{edge.from, edge.to}] = edge.rate * copies.at({edge.from, edge.to});
  return measured;
}

}  // namespace gale::scheduler
