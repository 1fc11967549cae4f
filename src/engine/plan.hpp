#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/graph.hpp"
#include "model/messages.hpp"
#include "model/settings.hpp"
#include "model/tasks.hpp"

namespace gale::engine {

/// Which worker runs each executor, and which of them this is. Both go by index.
struct Placement {
  std::vector<std::size_t> worker_of_executor;  // empty: all are on worker 0
  std::vector<std::string> host_of_worker = {""};
  std::size_t self = 0;
};

/// A root id is generation | ledger | slot. The ledger takes only the bits that it needs.
class RootLayout {
 public:
  static constexpr unsigned kSlotBits = 22;

  explicit RootLayout(std::size_t ledgers);

  std::uint64_t root(std::uint64_t generation, std::size_t ledger, std::size_t slot) const {
    return (generation << (kSlotBits + ledger_bits_)) | (ledger << kSlotBits) | slot;
  }
  std::uint64_t generation_of(std::uint64_t root) const {
    return root >> (kSlotBits + ledger_bits_);
  }
  std::size_t ledger_of(std::uint64_t root) const {
    return (root >> kSlotBits) & ((std::size_t{1} << ledger_bits_) - 1);
  }
  static std::uint32_t slot_of(std::uint64_t root) { return root & ((1U << kSlotBits) - 1); }

 private:
  unsigned ledger_bits_;
};

enum class Distance : std::uint8_t { same_worker, same_host, other_host };

/// What every executor of a worker may know, worked out once. It never changes.
class Plan {
 public:
  struct Component {
    const model::Component* spec;
    Config config;
    model::Settings settings;
    std::vector<detail::Schema> schemas;  // by stream
    std::optional<std::size_t> loop;
    std::optional<std::size_t> finish_rank;
    std::size_t fan_out = 0;  // executors that it sends tuples to
  };

  /// `topology` must be resolved.
  Plan(model::TopologySpec topology, Placement placement);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  const model::TopologySpec& topology() const { return topology_; }
  const model::Settings& settings() const { return settings_; }
  const model::TaskTable& tasks() const { return tasks_; }
  const model::Graph& graph() const { return graph_; }
  const std::vector<Component>& components() const { return components_; }

  std::size_t component_index(std::size_t executor) const {
    return tasks_.component_of(tasks_.executors()[executor].first);
  }
  const Component& component(std::size_t executor) const {
    return components_[component_index(executor)];
  }
  /// The indices of a component's executors.
  std::vector<std::size_t> executors_of(std::size_t component) const;

  std::size_t self() const { return placement_.self; }
  std::size_t workers() const { return placement_.host_of_worker.size(); }
  std::size_t worker_of(std::size_t executor) const {
    return placement_.worker_of_executor.empty() ? 0 : placement_.worker_of_executor[executor];
  }
  bool is_local(std::size_t executor) const { return worker_of(executor) == self(); }
  Distance distance_to(std::size_t executor) const {
    return distance_between(self(), worker_of(executor));
  }
  /// The executors that shuffle to this one, which is local, only when nearer ones are full.
  std::set<std::size_t> spilling_to(std::size_t executor) const;

  /// The executors that own a ledger, by the ledger's index.
  const std::vector<std::size_t>& ledger_owners() const { return ledger_owners_; }
  const RootLayout& roots() const { return roots_; }

 private:
  Distance distance_between(std::size_t worker, std::size_t other) const;

  model::TopologySpec topology_;
  Placement placement_;
  model::Settings settings_;
  model::TaskTable tasks_;
  model::Graph graph_;
  std::vector<Component> components_;
  std::vector<std::size_t> ledger_owners_;
  RootLayout roots_{1};
};

}  // namespace gale::engine
