#include "scheduler/node_order.hpp"

#include <algorithm>
#include <ranges>
#include <span>

namespace gale::scheduler {
namespace {

constexpr std::size_t kRoot = 0;

}  // namespace

NodeOrder::NodeOrder(const Cluster& cluster, const ResourceBook& book)
    : cluster_(cluster),
      book_(book),
      kinds_(book.kinds()),
      places_(1),
      place_of_node_(cluster.nodes().size()) {
  const auto rack_of = [&](const Cluster::Host& host) -> std::string_view {
    return cluster.nodes()[host.nodes.front()].spec->rack;
  };
  std::map<std::string_view, std::size_t> racks;
  for (const Cluster::Host& host : cluster.hosts()) racks.try_emplace(rack_of(host));
  places_.reserve(1 + racks.size() + cluster.hosts().size() + cluster.nodes().size());
  for (auto& [name, place] : racks) {
    place = places_.size();
    places_.push_back({kRoot});
  }
  for (const Cluster::Host& host : cluster.hosts()) {
    const std::size_t place = places_.size();
    places_.push_back({racks[rack_of(host)]});
    for (const std::size_t node : host.nodes) {
      place_of_node_[node] = places_.size();
      places_.push_back({place, node});
      touched_.push_back(node);
    }
  }
}

void NodeOrder::reset() {
  std::vector<std::size_t> nodes = std::move(touched_);
  const auto changes = std::span(cluster_.changed_nodes()).subspan(changes_seen_);
  nodes.insert(nodes.end(), changes.begin(), changes.end());
  changes_seen_ += changes.size();
  std::ranges::sort(nodes);
  nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
  for (const std::size_t node : nodes)
    update(node, cluster_.nodes()[node].blacklisted ? Resources() : book_.room()[node], 0);
  for (const std::size_t node : nodes) set_open(node, !cluster_.nodes()[node].available.empty());
  touched_.clear();
}

void NodeOrder::list(std::size_t index, bool listed) {
  const Place& place = places_[index];
  if (!place.open) return;
  Place& parent = places_[place.parent];
  std::set<std::size_t>& peers = place.executors > 0 ? parent.in_use : parent.unused[place.free];
  if (listed) {
    peers.insert(peers.end(), index);
    return;
  }
  peers.erase(index);
  if (peers.empty() && place.executors == 0) parent.unused.erase(place.free);
}

void NodeOrder::update(std::size_t node, const Resources& free, int executors) {
  touched_.push_back(node);
  std::size_t index = place_of_node_[node];
  Resources gain;
  for (std::size_t kind = 0; kind < kinds_; ++kind) {
    gain[kind] = std::max<std::int64_t>(free[kind], 0) - places_[index].free[kind];
  }
  const int added = executors - places_[index].executors;
  for (; index != kRoot; index = places_[index].parent) {
    // Those in use are not listed by what they have free.
    const bool is_relisted = places_[index].executors == 0 || places_[index].executors + added == 0;
    if (is_relisted) list(index, false);
    places_[index].free.add(gain);
    places_[index].executors += added;
    if (is_relisted) list(index, true);
  }
  places_[kRoot].free.add(gain);
}

void NodeOrder::set_open(std::size_t node, bool open) {
  touched_.push_back(node);
  for (std::size_t index = place_of_node_[node]; index != kRoot && places_[index].open != open;) {
    list(index, false);
    places_[index].open = open;
    list(index, true);
    index = places_[index].parent;
    open = !places_[index].in_use.empty() || !places_[index].unused.empty();
  }
}

NodeOrder::Rank NodeOrder::rank_of(std::size_t index, const Resources& demand) const {
  const Place& place = places_[index];
  const Resources& whole = places_[place.parent].free;
  double sum = 0;
  double least = 1;
  int counted = 0;
  for (std::size_t kind = 0; kind < kinds_; ++kind) {
    if (whole[kind] == 0) continue;
    // A named resource that the executor does not want is better left to one that does.
    const bool is_wasted = kind > Resources::kMemory && demand[kind] == 0;
    const double share = static_cast<double>(place.free[kind]) / static_cast<double>(whole[kind]);
    sum += is_wasted ? -share : share;
    least = std::min(least, is_wasted ? -share : share);
    ++counted;
  }
  // Rounded as in Storm, so that the same places tie.
  return {-place.executors, counted == 0 ? -100 : -(sum * 100) / counted, -least * 100, index};
}

std::optional<std::size_t> NodeOrder::first(const Resources& demand,
                                            const std::function<bool(std::size_t)>& accept) const {
  return search(kRoot, demand, accept);
}

std::optional<std::size_t> NodeOrder::search(std::size_t index, const Resources& demand,
                                             const std::function<bool(std::size_t)>& accept) const {
  const Place& place = places_[index];
  if (place.node) return accept(*place.node) ? place.node : std::nullopt;

  std::optional<std::size_t> found;
  std::optional<Rank> best;
  // Returns false if this child has nothing to offer, though its rank would do.
  const auto consider = [&](std::size_t child) {
    const Rank rank = rank_of(child, demand);
    if (best && *best < rank) return true;
    const auto node = search(child, demand, accept);
    if (node) std::tie(found, best) = std::pair(node, rank);
    return node.has_value();
  };
  for (const std::size_t child : place.in_use) consider(child);
  if (found) return found;
  // The largest come last, and rule the others out unsearched.
  for (const auto& [room, peers] : std::views::reverse(place.unused)) {
    if (room.covers(demand)) static_cast<void>(std::ranges::any_of(peers, consider));
  }
  return found;
}

}  // namespace gale::scheduler
