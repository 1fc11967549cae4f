#include "scheduler/slot_picker.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace gale::scheduler {

namespace {

int count_in(const std::unordered_map<std::size_t, int>& counts, std::size_t place) {
  const auto found = counts.find(place);
  return found == counts.end() ? 0 : found->second;
}

}  // namespace

SlotPicker::SlotPicker(const Cluster& cluster, const Shape& shape,
                       std::optional<Preferences> preferences)
    : cluster_(cluster), shape_(shape), preferences_(std::move(preferences)) {
  for (const auto& [slot, executors] : cluster.held(shape)) {
    if (const auto node = cluster.node_of(slot)) {
      ++own_on_node_[*node];
      ++own_on_host_[cluster.nodes()[*node].host];
    }
  }
  choose_candidates();
  for (const std::size_t node : candidates_) available_ += left(node);
  heap_.emplace(candidates_.size(),
                [this](std::size_t candidate) { return key_of(candidates_[candidate]); });
}

void SlotPicker::choose_candidates() {
  if (!preferences_ && shape_.options.only_hosts.empty() && !shape_.options.single_node) {
    // Any node past these would lose to one of them that has none of the topology's workers.
    candidates_ = cluster_.first_nodes(Cluster::Order::least_used,
                                       shape_.wanted_workers() + own_on_node_.size() + 1);
    std::ranges::sort(candidates_);
    return;
  }
  candidates_.resize(cluster_.nodes().size());
  std::iota(candidates_.begin(), candidates_.end(), 0);
  if (!shape_.options.single_node || candidates_.empty()) return;
  single_node_ = std::ranges::max(candidates_, {}, [&](std::size_t node) {
    return std::tuple(count_in(own_on_node_, node), left(node) > 0,
                      preferences_ ? -preferences_->ranks[node] : 0, left(node));
  });
}

int SlotPicker::left(std::size_t index) const {
  const Cluster::Node& node = cluster_.nodes()[index];
  const std::set<std::string>& only_hosts = shape_.options.only_hosts;
  if (single_node_.value_or(index) != index ||
      (!only_hosts.empty() && !only_hosts.contains(node.spec->host)))
    return 0;
  const int slots = static_cast<int>(node.available.size());
  return (preferences_ ? std::min(slots, preferences_->most_workers[index]) : slots) -
         count_in(taken_, index);
}

std::optional<SlotPicker::Key> SlotPicker::key_of(std::size_t index) const {
  if (left(index) == 0) return std::nullopt;
  const Cluster::Node& node = cluster_.nodes()[index];
  const int own = count_in(own_on_node_, index);
  const int used = node.used + count_in(taken_, index);
  const int free = static_cast<int>(node.available.size()) - count_in(taken_, index);
  if (!preferences_) return Key{own, used, -free};
  return Key{preferences_->tiers[index],
             count_in(own_on_host_, node.host),
             own,
             preferences_->ranks[index],
             used,
             -free};
}

std::optional<Slot> SlotPicker::next() {
  const auto candidate = heap_->least();
  if (!candidate) return std::nullopt;
  return next_at(candidates_[*candidate]);
}

std::optional<Slot> SlotPicker::next_on(const std::optional<std::string>& host,
                                        std::optional<int> port) {
  const auto& hosts = cluster_.hosts();
  const auto found = std::ranges::lower_bound(hosts, host.value_or(""), {}, &Cluster::Host::name);
  if (found == hosts.end() || found->name != host) return next();
  for (const std::size_t node : found->nodes) {
    Slot wanted{cluster_.nodes()[node].id(), port.value_or(-1)};
    if (take(wanted)) return wanted;
  }
  for (const std::size_t node : found->nodes) {
    if (left(node) > 0) return next_at(node);
  }
  return next();
}

Assignment SlotPicker::reopen(const Assignment& workers) {
  // Those whose slot is free go first, so that no other's fallback takes it.
  Assignment reopened = workers;
  Assignment displaced;
  for (const auto& [slot, executors] : workers) {
    if (!take(slot)) displaced.insert(reopened.extract(slot));
  }
  for (auto& [slot, executors] : displaced) {
    const auto node = cluster_.node_of(slot);
    const auto host = node ? std::optional(cluster_.nodes()[*node].spec->host) : std::nullopt;
    reopened[next_on(host, slot.port).value()] = std::move(executors);
  }
  return reopened;
}

bool SlotPicker::take(const Slot& slot) {
  if (!cluster_.is_available(slot)) return false;
  const std::size_t node = cluster_.node_of(slot).value();
  if (left(node) == 0 || taken_ports_.contains({node, slot.port})) return false;
  take(node, slot.port);
  return true;
}

Slot SlotPicker::take(std::size_t node, int port) {
  taken_ports_.emplace(node, port);
  ++taken_[node];
  ++own_on_node_[node];
  ++own_on_host_[cluster_.nodes()[node].host];
  return {cluster_.nodes()[node].id(), port};
}

int SlotPicker::lowest_port(std::size_t node) const {
  return *std::ranges::find_if(cluster_.nodes()[node].available,
                               [&](int port) { return !taken_ports_.contains({node, port}); });
}

int tier_of(const Cluster& cluster, const Shape& shape, const Cluster::Node& node) {
  if (cluster.snapshot().greylist.contains(node.id())) return 3;
  if (shape.options.favoured_hosts.contains(node.spec->host)) return 0;
  return shape.options.unfavoured_hosts.contains(node.spec->host) ? 2 : 1;
}

}  // namespace gale::scheduler
