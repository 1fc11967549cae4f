#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "model/topology.hpp"

namespace gale::model {

/// Who feeds whom among a topology's components, which must be sorted and have known inputs.
class Graph {
 public:
  explicit Graph(const TopologySpec& topology);

  const std::vector<std::size_t>& subscribers(std::size_t component) const {
    return subscribers_[component];
  }

  /// The components that some spout reaches, upstream first but for back edges.
  const std::vector<std::size_t>& order() const { return order_; }

  /// Whether tuples of `from` can lead to tuples for `to`.
  bool reaches(std::size_t from, std::size_t to) const { return reaches_[from][to]; }

  /// Whether an edge closes a cycle. Without these edges the graph has none.
  bool is_back_edge(std::size_t from, std::size_t to) const { return rank_[from] >= rank_[to]; }

  /// Names the loop that a component is in, by its lowest member. Cycles that touch are one loop.
  std::optional<std::size_t> loop_of(std::size_t component) const;

 private:
  void add_in_postorder(std::size_t component, std::vector<bool>& seen);
  void mark_reached(std::size_t from, std::vector<bool>& reached) const;

  std::vector<std::vector<std::size_t>> subscribers_;
  std::vector<std::size_t> order_;
  std::vector<std::size_t> rank_;
  std::vector<std::vector<bool>> reaches_;
};

/// The bolts that have a `finish`, in the order of the calls.
std::vector<std::size_t> finishing_order(const TopologySpec& topology);

}  // namespace gale::model
