#include "model/graph.hpp"

#include <algorithm>

namespace gale::model {

Graph::Graph(const TopologySpec& topology)
    : subscribers_(topology.components.size()), rank_(topology.components.size()) {
  const std::size_t count = topology.components.size();
  for (std::size_t to = 0; to < count; ++to) {
    for (const Input& input : topology.components[to].inputs) {
      auto& subscribers = subscribers_[topology.index_of(input.component).value()];
      if (subscribers.empty() || subscribers.back() != to) subscribers.push_back(to);
    }
  }

  std::vector<bool> seen(count);
  for (std::size_t component = 0; component < count; ++component) {
    if (topology.components[component].is_spout()) add_in_postorder(component, seen);
  }
  std::ranges::reverse(order_);
  for (std::size_t rank = 0; rank < order_.size(); ++rank) rank_[order_[rank]] = rank;

  for (std::size_t from = 0; from < count; ++from) mark_reached(from, reaches_.emplace_back(count));
}

void Graph::add_in_postorder(std::size_t component, std::vector<bool>& seen) {
  if (seen[component]) return;
  seen[component] = true;
  for (const std::size_t next : subscribers_[component]) add_in_postorder(next, seen);
  order_.push_back(component);
}

void Graph::mark_reached(std::size_t from, std::vector<bool>& reached) const {
  for (const std::size_t next : subscribers_[from]) {
    if (reached[next]) continue;
    reached[next] = true;
    mark_reached(next, reached);
  }
}

std::optional<std::size_t> Graph::loop_of(std::size_t component) const {
  for (std::size_t member = 0; member <= component; ++member) {
    if (reaches(component, member) && reaches(member, component)) return member;
  }
  return std::nullopt;
}

std::vector<std::size_t> finishing_order(const TopologySpec& topology) {
  std::vector<std::size_t> order = Graph(topology).order();
  std::erase_if(order, [&](std::size_t index) { return !topology.components[index].has_finish; });
  return order;
}

}  // namespace gale::model
