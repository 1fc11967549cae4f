#include "scheduler/shape.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gale::scheduler {
namespace {

void sort_and_unique(std::vector<std::size_t>& indices) {
  std::ranges::sort(indices);
  indices.erase(std::ranges::unique(indices).begin(), indices.end());
}

const std::string& id_of(const Shape::Part& part) { return part.spec->id; }

}  // namespace

Shape::Shape(const Config& cluster_config, std::string topology_id, const Topology& topology,
             std::size_t position)
    : id(std::move(topology_id)),
      spec(&topology),
      index(position),
      options(topology_options(cluster_config, id, topology)) {
  for (const Component& component : topology.components) {
    parts.push_back({&component, component_options(cluster_config, id, topology, component)});
    if (options.single_node && parts.back().options.on_different_nodes) {
      throw Error(fmt::format(
          "'{}' has use.single.node.assignment, so '{}' cannot have task.on.differ.node", id,
          component.id));
    }
  }
  std::ranges::sort(parts, {}, id_of);

  std::vector<std::pair<Executor, std::uint32_t>> all;
  for (std::uint32_t part = 0; part < parts.size(); ++part) {
    for (const Executor executor : parts[part].spec->executors) all.emplace_back(executor, part);
  }
  if (!std::ranges::is_sorted(all)) std::ranges::sort(all);
  for (const auto& [executor, part] : all) {
    parts[part].executors.push_back(executors.size());
    parts[part].tasks += executor.size();
    executors.push_back(executor);
    part_of.push_back(part);
  }

  const auto relate = [&](std::size_t one, std::size_t other,
                          std::vector<std::size_t> Part::* relation) {
    (parts[one].*relation).push_back(other);
    (parts[other].*relation).push_back(one);
  };
  for (const Edge& edge : topology.edges) {
    const std::size_t from = part_named(edge.from).value();
    const std::size_t to = part_named(edge.to).value();
    if (!parts[from].is_system() && !parts[to].is_system()) relate(from, to, &Part::neighbours);
  }
  for (std::size_t part = 0; part < parts.size(); ++part) {
    for (const std::string& other : parts[part].options.incompatible) {
      relate(part, part_named(other).value(), &Part::incompatible);
    }
  }
  for (Part& part : parts) {
    sort_and_unique(part.neighbours);
    sort_and_unique(part.incompatible);
  }
}

std::optional<std::size_t> Shape::index_of(Executor executor) const {
  const auto found = std::ranges::lower_bound(executors, executor);
  if (found == executors.end() || *found != executor) return std::nullopt;
  return found - executors.begin();
}

std::optional<std::size_t> Shape::part_named(const std::string& component) const {
  const auto found = std::ranges::lower_bound(parts, component, {}, id_of);
  if (found == parts.end() || id_of(*found) != component) return std::nullopt;
  return found - parts.begin();
}

int Shape::wanted_workers() const {
  return std::min(spec->workers, static_cast<int>(executors.size()));
}

std::vector<std::vector<std::size_t>> Shape::pinned_executors() const {
  std::vector<std::vector<std::size_t>> claims;
  std::vector<std::size_t> claimed(parts.size());
  for (const Pin& pin : options.pins) {
    std::vector<std::size_t>& claim = claims.emplace_back();
    for (const auto& [component, count] : pin.executors) {
      const std::size_t part = part_named(component).value();
      const std::size_t end = std::min(claimed[part] + count, parts[part].executors.size());
      while (claimed[part] < end) claim.push_back(parts[part].executors[claimed[part]++]);
    }
  }
  return claims;
}

Assignment Shape::surviving_previous(bool whole) const {
  const auto is_gone = [&](Executor executor) {
    const auto now = index_of(executor);
    const auto then = spec->previous_components.find(executor);
    return !now ||
           (then != spec->previous_components.end() && then->second != id_of(parts[part_of[*now]]));
  };
  Assignment workers;
  for (auto [slot, held] : spec->previous) {
    const bool has_lost_some = std::erase_if(held, is_gone) > 0;
    if (!held.empty() && !(whole && has_lost_some)) workers.emplace(slot, std::move(held));
  }
  return workers;
}

}  // namespace gale::scheduler
