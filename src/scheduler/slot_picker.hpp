#pragma once

#include <array>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "scheduler/cluster.hpp"
#include "scheduler/lazy_heap.hpp"

namespace gale::scheduler {

/// Chooses slots for a topology's new workers by JStorm's first principle: spread them evenly over
/// supervisors. It keeps to the topology's listed hosts, or its single node, and takes nothing from
/// the cluster, which must not change while it is in use.
class SlotPicker {
 public:
  /// What `traffic` adds. All are by node, and lower comes first.
  struct Preferences {
    std::vector<int> tiers;         // before spreading
    std::vector<int> ranks;         // after it
    std::vector<int> most_workers;  // new ones
  };

  /// With `preferences` it spreads over hosts first.
  SlotPicker(const Cluster& cluster, const Shape& shape,
             std::optional<Preferences> preferences = {});
  SlotPicker(const SlotPicker&) = delete;
  SlotPicker& operator=(const SlotPicker&) = delete;

  /// The slots that could be had at the start, or at least as many as the topology wants.
  int available() const { return available_; }
  /// Those that can still be had there.
  int left(std::size_t index) const;
  std::optional<Slot> next();
  /// It must have one left.
  Slot next_at(std::size_t node) { return take(node, lowest_port(node)); }
  /// That port of that host, else another of its ports, else `next`.
  std::optional<Slot> next_on(const std::optional<std::string>& host, std::optional<int> port);
  /// Finds each of these workers a slot: its own, else as `next_on` its host. There must be enough.
  Assignment reopen(const Assignment& workers);

 private:
  using Key = std::array<int, 6>;

  void choose_candidates();
  std::optional<Key> key_of(std::size_t index) const;
  bool take(const Slot& slot);
  Slot take(std::size_t node, int port);
  int lowest_port(std::size_t node) const;

  const Cluster& cluster_;
  const Shape& shape_;
  std::optional<Preferences> preferences_;
  std::optional<std::size_t> single_node_;
  std::vector<std::size_t> candidates_;  // the nodes that `next` looks at, in id order
  // No entry is none.
  std::unordered_map<std::size_t, int> taken_;
  std::unordered_map<std::size_t, int> own_on_node_;
  std::unordered_map<std::size_t, int> own_on_host_;
  std::set<std::pair<std::size_t, int>> taken_ports_;
  int available_ = 0;
  std::optional<LazyHeap<Key>> heap_;
};

/// 0 for a favoured host, 1 for most, 2 for an unfavoured one and 3 for a greylisted supervisor.
int tier_of(const Cluster& cluster, const Shape& shape, const Cluster::Node& node);

}  // namespace gale::scheduler
