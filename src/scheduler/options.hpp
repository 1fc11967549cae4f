#pragma once

// Storm's and JStorm's scheduling keys, parsed once. A component's setting beats its topology's,
// and that the cluster's. A wrong value throws an `Error` that names the key and whose it is.

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "gale/scheduler.hpp"

namespace gale::scheduler {

struct ClusterOptions {
  struct Guarantee {
    double cpu = 0;
    double memory_mb = 0;
  };

  /// The hosts that each topology is to have to itself, by its name.
  std::map<std::string, int> isolated_hosts;

  double cpu_capacity = 400;
  double memory_capacity_mb = 4096;
  std::map<std::string, double> named_capacities;
  double least_worker_cpu = 0;
  std::map<std::string, Guarantee> guarantees;  // by user
  int scheduling_attempts = 5;

  bool use_idle_supervisors = false;
  int most_idle_moves = 0;  // for one topology in one round; 0 is no limit
  double idle_uptime_secs = 9;

  double round_period_secs = 10;
  double blacklist_window_secs = 300;
  int blacklist_strikes = 3;
  double blacklist_secs = 1800;
  bool strike_for_missing_port = true;
  bool strike_for_failed_delivery = false;
};

/// One worker of `use.userdefine.assignment`.
struct Pin {
  std::map<std::string, int> executors;  // by component
  std::optional<std::string> host;
  std::optional<int> port;
  Allowance allowance;
};

struct TopologyOptions {
  int priority = 29;
  Allowance allowance{std::int64_t{2} << 30, 1};
  int reserved_slots = 0;

  std::vector<Pin> pins;
  bool use_old_assignment = false;
  bool single_node = false;
  std::set<std::string> only_hosts;  // empty: any
  std::set<std::string> favoured_hosts;
  std::set<std::string> unfavoured_hosts;

  std::optional<double> max_heap_mb;
  bool one_executor_per_worker = false;
  bool one_component_per_worker = false;
  bool most_constrained_first = false;
  int most_backtracks = 10'000;
};

struct ComponentOptions {
  /// What each executor demands, as far as that is declared.
  std::optional<double> cpu;
  std::optional<double> on_heap_mb;
  std::optional<double> off_heap_mb;
  std::map<std::string, double> named_demands;

  /// `task.on.differ.node`.
  bool on_different_nodes = false;
  std::optional<int> most_per_supervisor;
  /// As this component declares them; the relation is symmetric.
  std::set<std::string> incompatible;
};

ClusterOptions cluster_options(const Config& cluster);
TopologyOptions topology_options(const Config& cluster, const std::string& id,
                                 const Topology& topology);
ComponentOptions component_options(const Config& cluster, const std::string& id,
                                   const Topology& topology, const Component& component);

/// Only those entries that bear on scheduling. The others may be passwords.
Config scheduling_keys_of(const Config& config);

}  // namespace gale::scheduler
