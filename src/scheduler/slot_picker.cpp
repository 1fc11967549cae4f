#include "scheduler/slot_picker.hpp"

#include <algorithm>
#include <numeric>

namespace gale::scheduler {

SlotPicker::SlotPicker(const Cluster& cluster, const Shape& shape,
                       std::optional<Preferences> preferences)
    : cluster_(cluster),
      preferences_(std::move(preferences)),
      left_(cluster.nodes().size()),
      taken_(left_.size()),
      own_on_node_(left_.size()),
      own_on_host_(cluster.hosts().size()) {
  for (const auto& [slot, executors] : cluster.held(shape)) {
    if (const auto node = cluster.node_of(slot)) {
      ++own_on_node_[*node];
      ++own_on_host_[cluster.nodes()[*node].host];
    }
  }
  const std::set<std::string>& only_hosts = shape.options.only_hosts;
  for (std::size_t index = 0; index < left_.size(); ++index) {
    const Cluster::Node& node = cluster.nodes()[index];
    if (!only_hosts.empty() && !only_hosts.contains(node.spec->host)) continue;
    left_[index] = static_cast<int>(node.available.size());
    if (preferences_) left_[index] = std::min(left_[index], preferences_->most_workers[index]);
  }
  if (shape.options.single_node && !left_.empty()) keep_single_node();
  available_ = std::reduce(left_.begin(), left_.end());
  heap_.emplace(left_.size(), [this](std::size_t node) { return key_of(node); });
}

void SlotPicker::keep_single_node() {
  const bool is_running = std::ranges::max(own_on_node_) > 0;
  const std::vector<int>& merit = is_running ? own_on_node_ : left_;
  const std::size_t chosen = std::ranges::max_element(merit) - merit.begin();
  const int slots = left_[chosen];
  std::ranges::fill(left_, 0);
  left_[chosen] = slots;
}

std::optional<SlotPicker::Key> SlotPicker::key_of(std::size_t index) const {
  if (left_[index] == 0) return std::nullopt;
  const Cluster::Node& node = cluster_.nodes()[index];
  const int used = node.used + taken_[index];
  const int free = static_cast<int>(node.available.size()) - taken_[index];
  if (!preferences_) return Key{own_on_node_[index], used, -free};
  return Key{preferences_->tiers[index],
             own_on_host_[node.host],
             own_on_node_[index],
             preferences_->ranks[index],
             used,
             -free};
}

std::optional<Slot> SlotPicker::next() {
  const auto node = heap_->least();
  if (!node) return std::nullopt;
  return take(*node, lowest_port(*node));
}

std::optional<Slot> SlotPicker::next_on(const std::optional<std::string>& host,
                                        std::optional<int> port) {
  const auto& hosts = cluster_.hosts();
  const auto found = std::ranges::lower_bound(hosts, host.value_or(""), {}, &Cluster::Host::name);
  if (found == hosts.end() || found->name != host) return next();
  for (const std::size_t node : found->nodes) {
    const Slot wanted{cluster_.nodes()[node].id(), port.value_or(-1)};
    if (take(wanted)) return wanted;
  }
  for (const std::size_t node : found->nodes) {
    if (left_[node] > 0) return take(node, lowest_port(node));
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
  if (left_[node] == 0 || taken_ports_.contains({node, slot.port})) return false;
  take(node, slot.port);
  return true;
}

Slot SlotPicker::take(std::size_t node, int port) {
  taken_ports_.emplace(node, port);
  --left_[node];
  --available_;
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
