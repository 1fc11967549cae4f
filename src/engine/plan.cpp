#include "engine/plan.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

namespace gale::engine {

RootLayout::RootLayout(std::size_t ledgers)
    : ledger_bits_(static_cast<unsigned>(std::bit_width(ledgers - 1))) {}

Plan::Plan(model::TopologySpec topology, Placement placement)
    : topology_(std::move(topology)),
      placement_(std::move(placement)),
      settings_(model::settings_of(topology_.config)),
      tasks_(topology_),
      graph_(topology_) {
  for (const model::Component& spec : topology_.components) {
    const std::size_t index = components_.size();
    Component& component = components_.emplace_back();
    component.spec = &spec;
    component.config = topology_.config_of(spec);
    component.settings = model::settings_of(component.config);
    component.loop = graph_.loop_of(index);
    for (const model::Stream& stream : spec.streams) {
      component.schemas.push_back({spec.id, stream.id, stream.fields, stream.fields.size()});
    }
    for (const std::size_t subscriber : graph_.subscribers(index)) {
      component.fan_out += tasks_.executors_of(subscriber).size();
    }
    if (spec.is_spout()) std::ranges::copy(executors_of(index), std::back_inserter(ledger_owners_));
  }
  roots_ = RootLayout(ledger_owners_.size());

  std::size_t rank = 0;
  for (const std::size_t bolt : model::finishing_order(topology_)) {
    components_[bolt].finish_rank = rank++;
  }
}

std::vector<std::size_t> Plan::executors_of(std::size_t component) const {
  std::vector<std::size_t> indices(tasks_.executors_of(component).size());
  std::iota(indices.begin(), indices.end(), tasks_.first_executor_of(component));
  return indices;
}

Distance Plan::distance_between(std::size_t worker, std::size_t other) const {
  if (worker == other) return Distance::same_worker;
  const auto& hosts = placement_.host_of_worker;
  return hosts[worker] == hosts[other] ? Distance::same_host : Distance::other_host;
}

std::set<std::size_t> Plan::spilling_to(std::size_t executor) const {
  std::map<std::string_view, bool> only_shuffles;  // by source
  for (const model::Input& input : component(executor).spec->inputs) {
    bool& all_so_far =
        only_shuffles.try_emplace(input.component, !settings_.even_shuffle).first->second;
    all_so_far = all_so_far && placement::prefers_near(input.grouping);
  }
  std::set<std::size_t> workers;
  for (const std::size_t sibling : executors_of(component_index(executor)))
    workers.insert(worker_of(sibling));

  std::set<std::size_t> spilling;
  for (const auto& [source, is_shuffled] : only_shuffles) {
    if (!is_shuffled) continue;
    for (const std::size_t writer : executors_of(topology_.index_of(source).value())) {
      const auto is_nearer = [&](std::size_t worker) {
        return distance_between(worker_of(writer), worker) < distance_to(writer);
      };
      if (std::ranges::any_of(workers, is_nearer)) spilling.insert(writer);
    }
  }
  return spilling;
}

}  // namespace gale::engine
