#pragma once

#include <climits>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gale/scheduler.hpp"
#include "scheduler/options.hpp"

namespace gale::scheduler {

/// A topology with its options parsed and its parts numbered in an order that does not depend on
/// the snapshot's: components by id, and executors by task. It points into the snapshot.
struct Shape {
  struct Part {
    const Component* spec;
    ComponentOptions options;
    std::vector<std::size_t> executors;
    int tasks = 0;
    /// Those that it subscribes to or that subscribe to it. Storm's own components have none.
    std::vector<std::size_t> neighbours;
    std::vector<std::size_t> incompatible;

    int most_per_supervisor() const {
      return options.on_different_nodes ? 1 : options.most_per_supervisor.value_or(INT_MAX);
    }
    bool is_system() const { return spec->id.starts_with("__"); }
  };

  /// Throws `Error` for a setting that is wrong, or that contradicts another.
  Shape(const Config& cluster_config, std::string topology_id, const Topology& topology,
        std::size_t position);

  std::optional<std::size_t> index_of(Executor executor) const;
  std::optional<std::size_t> part_named(const std::string& component) const;
  const std::string& name() const { return spec->name.empty() ? id : spec->name; }
  /// More workers than executors would stay empty.
  int wanted_workers() const;

  /// The executors that each of `options.pins` claims: the lowest that no earlier one has.
  std::vector<std::vector<std::size_t>> pinned_executors() const;
  /// The workers of `spec->previous`, with the executors that still exist in the same component.
  /// With `whole`, only those workers that have lost none.
  Assignment surviving_previous(bool whole) const;

  std::string id;
  const Topology* spec;
  std::size_t index;  // among the snapshot's topologies
  TopologyOptions options;
  std::vector<Part> parts;
  std::vector<Executor> executors;
  std::vector<std::uint32_t> part_of;  // by executor
};

}  // namespace gale::scheduler
