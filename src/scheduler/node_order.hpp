#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "scheduler/resources.hpp"

namespace gale::scheduler {

/// The order in which Storm's resource-aware scheduler tries supervisors: by rack, then host, then
/// supervisor. At each level the one with the most executors of the topology comes first, then
/// that with the largest mean share of its parent's free resources, then the largest least share.
///
/// It never sorts. Few places are both in use and open, and those that are not in use differ only
/// by what they have free, so a search looks at a handful of them.
class NodeOrder {
 public:
  /// Blacklisted supervisors take no part. Both must outlive it.
  NodeOrder(const Cluster& cluster, const ResourceBook& book);

  /// Starts a topology's search: every node has what the book says, and none of its executors.
  /// The book may have changed only where the cluster has, or where `update` or `set_open` was
  /// used.
  void reset();
  const Resources& free() const { return places_.front().free; }

  void update(std::size_t node, const Resources& free, int executors);
  /// A closed node still counts for its host and rack, but is never found.
  void set_open(std::size_t node, bool open);

  /// The first open node that is accepted, for an executor with this demand.
  std::optional<std::size_t> first(const Resources& demand,
                                   const std::function<bool(std::size_t)>& accept) const;

 private:
  /// The cluster, a rack, a host or a node. Siblings are numbered in the order of their ids.
  struct Place {
    std::size_t parent = 0;
    std::optional<std::size_t> node;
    Resources free;
    int executors = 0;
    bool open = false;
    // The open children.
    std::set<std::size_t> in_use;
    std::map<Resources, std::set<std::size_t>> unused;
  };

  using Rank = std::tuple<int, double, double, std::size_t>;

  void list(std::size_t index, bool listed);
  Rank rank_of(std::size_t index, const Resources& demand) const;
  std::optional<std::size_t> search(std::size_t index, const Resources& demand,
                                    const std::function<bool(std::size_t)>& accept) const;

  const Cluster& cluster_;
  const ResourceBook& book_;
  std::size_t kinds_;
  std::size_t changes_seen_ = 0;
  std::vector<std::size_t> touched_;  // nodes, since the last reset
  std::vector<Place> places_;
  std::vector<std::size_t> place_of_node_;
};

}  // namespace gale::scheduler
