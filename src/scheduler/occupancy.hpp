#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "scheduler/resources.hpp"

namespace gale::scheduler {

/// Where one topology's executors are, and by how much that breaks its hard rules: resources, the
/// heap of a worker, executors per supervisor, and components that may not share a worker.
class Occupancy {
 public:
  /// `room` is what each node has for this topology. All three must outlive it.
  Occupancy(const Shape& shape, const Demands& demands, const std::vector<Resources>& room);

  /// Whether any placement of this topology could break a rule.
  static bool has_rules(const Shape& shape, const Demands& demands);

  /// Workers are numbered from 0. One on a supervisor that is missing has no node.
  std::size_t add_worker(std::optional<std::size_t> node);
  /// Adds the workers that the topology holds, with their executors.
  void add_held(const Cluster& cluster);

  void add(std::size_t part, std::size_t worker) { change(part, worker, 1); }
  void remove(std::size_t part, std::size_t worker) { change(part, worker, -1); }
  /// Whether adding it would break nothing further.
  bool admits(std::size_t part, std::size_t worker);

  /// From now on a rule counts as broken only where it gets worse than it is.
  void tolerate_what_is();
  /// 0 if every rule holds; otherwise about the number of executors that are too many.
  double excess() const;
  /// The first rule that is broken, in words.
  std::string broken_rule(const ResourceBook& book) const;

  Resources room_on(std::size_t node) const;
  std::int64_t heap_left(std::size_t worker) const {
    return demands_.max_heap - workers_[worker].heap;
  }
  bool is_empty(std::size_t worker) const { return workers_[worker].parts.empty(); }
  std::vector<std::pair<std::size_t, Resources>> usage() const;

 private:
  /// Executors by part, with no zeros.
  using Counts = std::vector<std::pair<std::size_t, int>>;

  struct Worker {
    std::size_t site;
    std::int64_t heap_limit;
    std::int64_t tolerated_clashes = 0;
    Counts parts;
    Resources charge;
    std::int64_t heap = 0;
    std::int64_t clashes = 0;
  };

  /// A supervisor that the topology is on.
  struct Site {
    std::optional<std::size_t> node;
    Resources limit;
    Counts tolerated;
    Counts parts;
    Resources used;
    std::int64_t shared_memory = 0;
  };

  struct Excess {
    Resources resources;
    std::int64_t heap = 0;
    std::int64_t clashes = 0;
    std::int64_t crowding = 0;

    bool operator==(const Excess&) const = default;
  };

  void change(std::size_t part, std::size_t index, int step);
  void account(const Worker& worker, int sign);
  void recharge(Worker& worker, Site& site);
  std::int64_t shared(const Counts& parts, double SharedMemory::* amount) const;
  std::int64_t count_clashes(const Counts& parts) const;

  const Shape& shape_;
  const Demands& demands_;
  const std::vector<Resources>& room_;
  std::vector<int> most_per_site_;  // by part
  Resources largest_demand_;
  std::int64_t largest_heap_ = 1;
  bool shares_memory_ = false;

  std::vector<Worker> workers_;
  std::vector<Site> sites_;
  std::unordered_map<std::size_t, std::size_t> site_of_node_;
  Excess excess_;
};

}  // namespace gale::scheduler
