#include "scheduler/cluster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"

namespace gale::scheduler {

Cluster::Cluster(const Snapshot& snapshot)
    : snapshot_(snapshot),
      options_(cluster_options(snapshot.config)),
      decisions_(snapshot.topologies.size()),
      placed_(snapshot.topologies.size()) {
  nodes_.reserve(snapshot.supervisors.size());
  for (const Supervisor& supervisor : snapshot.supervisors) {
    Node& node = nodes_.emplace_back(Node{.spec = &supervisor, .ports = supervisor.ports});
    std::ranges::sort(node.ports);
    node.available = node.ports;
    available_count_ += static_cast<int>(node.ports.size());
  }
  std::ranges::sort(nodes_, {}, &Node::id);

  std::vector<std::size_t> by_host(nodes_.size());
  std::iota(by_host.begin(), by_host.end(), 0);
  std::ranges::stable_sort(
      by_host, {}, [&](std::size_t node) -> const std::string& { return nodes_[node].spec->host; });
  for (const std::size_t node : by_host) {
    const std::string& host = nodes_[node].spec->host;
    if (hosts_.empty() || hosts_.back().name != host) hosts_.push_back({host});
    hosts_.back().nodes.push_back(node);
    nodes_[node].host = hosts_.size() - 1;
  }
  for (std::size_t host = 0; host < hosts_.size(); ++host) {
    if (snapshot.blacklist.contains(hosts_[host].name)) blacklist(host);
  }

  shapes_.reserve(snapshot.topologies.size());
  for (const auto& [id, topology] : snapshot.topologies) {
    replace(shapes_.emplace_back(snapshot.config, id, topology, shapes_.size()),
            topology.assignment);
  }
}

std::optional<std::size_t> Cluster::node_of(const Slot& slot) const {
  const auto found = std::ranges::lower_bound(nodes_, slot.supervisor, {}, &Node::id);
  if (found == nodes_.end() || found->id() != slot.supervisor) return std::nullopt;
  return found - nodes_.begin();
}

std::vector<std::size_t> Cluster::unassigned(const Shape& shape) const {
  std::vector<bool> is_placed(shape.executors.size());
  for (const auto& [slot, executors] : held(shape)) {
    for (const Executor executor : executors) is_placed[shape.index_of(executor).value()] = true;
  }
  std::vector<std::size_t> rest;
  for (std::size_t executor = 0; executor < is_placed.size(); ++executor) {
    if (!is_placed[executor]) rest.push_back(executor);
  }
  return rest;
}

bool Cluster::needs_scheduling(const Shape& shape) const {
  return shape.spec->workers > std::ssize(held(shape)) || has_unassigned(shape);
}

bool Cluster::is_assignable(const Slot& slot) const {
  const auto node = node_of(slot);
  return node && !nodes_[*node].blacklisted &&
         std::ranges::binary_search(nodes_[*node].ports, slot.port);
}

bool Cluster::is_available(const Slot& slot) const {
  const auto node = node_of(slot);
  return node && std::ranges::binary_search(nodes_[*node].available, slot.port);
}

bool Cluster::is_out_of_reach(const Slot& slot) const {
  const auto node = node_of(slot);
  return !node || nodes_[*node].ports.empty();
}

std::vector<std::size_t> Cluster::first_nodes(Order order, std::size_t count) const {
  Ranking& ranking = rankings_.at(static_cast<std::size_t>(order));
  const auto enter = [&](std::size_t index) {
    const Node& node = nodes_[index];
    ranking.keys[index] = {order == Order::least_used ? node.used : 0, -std::ssize(node.available),
                           index};
    if (!node.available.empty()) ranking.ranked.insert(ranking.ranked.end(), ranking.keys[index]);
  };
  if (ranking.keys.empty()) {
    ranking.keys.resize(nodes_.size());
    ranking.changes_seen = changed_nodes_.size();
    for (std::size_t index = 0; index < nodes_.size(); ++index) enter(index);
  }
  for (; ranking.changes_seen < changed_nodes_.size(); ++ranking.changes_seen) {
    ranking.ranked.erase(ranking.keys[changed_nodes_[ranking.changes_seen]]);
    enter(changed_nodes_[ranking.changes_seen]);
  }

  std::vector<std::size_t> first;
  for (auto key = ranking.ranked.begin(); key != ranking.ranked.end() && first.size() < count;
       ++key) {
    first.push_back(std::get<2>(*key));
  }
  return first;
}

void Cluster::occupy(const Slot& slot) {
  const auto index = node_of(slot);
  if (!index) return;
  changed_nodes_.push_back(*index);
  ++nodes_[*index].used;
  available_count_ -= static_cast<int>(std::erase(nodes_[*index].available, slot.port));
}

void Cluster::vacate(const Slot& slot) {
  const auto index = node_of(slot);
  if (!index) return;
  Node& node = nodes_[*index];
  changed_nodes_.push_back(*index);
  --node.used;
  if (!is_assignable(slot)) return;
  node.available.insert(std::ranges::lower_bound(node.available, slot.port), slot.port);
  ++available_count_;
}

void Cluster::free(const Shape& shape, const Slot& slot) {
  const auto worker = decisions_[shape.index].assignment.extract(slot);
  if (!worker) return;
  placed_[shape.index] -= worker.mapped().size();
  vacate(worker.key());
}

void Cluster::assign(const Shape& shape, const Slot& slot, std::vector<Executor> executors) {
  const int before = available_count_;
  occupy(slot);
  check(!executors.empty() && available_count_ < before,
        "a scheduler fills only available slots, with executors");
  std::ranges::sort(executors);
  placed_[shape.index] += executors.size();
  decisions_[shape.index].assignment.emplace(slot, std::move(executors));
}

void Cluster::move_worker(const Shape& shape, const Slot& from, const Slot& to,
                          std::string_view why) {
  const std::vector<Executor> executors = held(shape).at(from);
  const std::string reason =
      fmt::format("worker {} moved to {}, {}", to_string(from), to_string(to), why);
  free(shape, from);
  assign(shape, to, executors);
  explain(shape, reason);
  for (const Executor executor : executors)
    explain(shape, executor, [&] { return "its " + reason; });
}

Assignment Cluster::replace(const Shape& shape, Assignment assignment) {
  for (const auto& [slot, executors] : held(shape)) vacate(slot);
  placed_[shape.index] = 0;
  for (auto& [slot, executors] : assignment) {
    std::ranges::sort(executors);
    placed_[shape.index] += executors.size();
    occupy(slot);
  }
  return std::exchange(decisions_[shape.index].assignment, std::move(assignment));
}

void Cluster::hold_previous_workers() {
  std::set<Slot> taken;
  for (const Shape& shape : shapes_) {
    if (shape.spec->rebalance == Rebalance::none) continue;
    if (taken.empty()) {
      for (const Decision& decision : decisions_) {
        for (const auto& [slot, executors] : decision.assignment) taken.insert(slot);
      }
    }
    Assignment workers = shape.surviving_previous(false);
    std::erase_if(workers, [&](const auto& worker) {
      return !node_of(worker.first) || !taken.insert(worker.first).second;
    });
    replace(shape, std::move(workers));
  }
}

void Cluster::blacklist(std::size_t host) {
  for (const std::size_t node : hosts_[host].nodes) {
    changed_nodes_.push_back(node);
    nodes_[node].blacklisted = true;
    available_count_ -= static_cast<int>(std::exchange(nodes_[node].available, {}).size());
  }
}

void Cluster::explain(const Shape& shape, std::string reason) {
  std::vector<std::string>& reasons = decisions_[shape.index].reasons;
  if (reasons.empty() || reasons.back() != reason) reasons.push_back(std::move(reason));
}

void Cluster::explain(const Shape& shape, Executor executor,
                      const std::function<std::string()>& why) {
  if (snapshot_.explain) decisions_[shape.index].explanations[executor] = why();
}

void Cluster::allow(const Shape& shape, const Slot& slot, Allowance allowance) {
  decisions_[shape.index].allowances[slot] = allowance;
}

void Cluster::adopt(const Shape& shape, Decision decision) {
  replace(shape, std::move(decision.assignment));
  decision.assignment = std::move(decisions_[shape.index].assignment);
  decisions_[shape.index] = std::move(decision);
}

void Cluster::conclude(const Shape& shape, Decision& decision, WorkerCount worker_count) const {
  const auto workers = std::ssize(decision.assignment);
  const bool workers_are_few =
      worker_count == WorkerCount::matters && workers < shape.wanted_workers();
  decision.status = workers_are_few ? Status::partial : Status::scheduled;
  if (has_unassigned(shape)) decision.status = Status::unscheduled;
  if (decision.reasons.empty() && decision.status != Status::scheduled) {
    decision.reasons.push_back(fmt::format("it has {} of {}, and the cluster has {}", workers,
                                           counted(shape.wanted_workers(), "worker"),
                                           counted(available_count_, "free slot")));
  }
  if (!snapshot_.explain) return;

  for (const std::size_t executor : unassigned(shape)) {
    decision.explanations[shape.executors[executor]] = decision.reasons.back();
  }
  for (const auto& [slot, executors] : decision.assignment) {
    const auto before = shape.spec->assignment.find(slot);
    for (const Executor executor : executors) {
      const bool stays = before != shape.spec->assignment.end() &&
                         std::ranges::count(before->second, executor) > 0;
      decision.explanations.try_emplace(
          executor, stays ? "it runs there already, and nothing calls for a move"
                          : "the scheduler gave no reason");
    }
  }
}

Decisions Cluster::decisions(WorkerCount worker_count) && {
  Decisions all;
  for (const Shape& shape : shapes_) {
    conclude(shape, decisions_[shape.index], worker_count);
    all.emplace_hint(all.end(), shape.id, std::move(decisions_[shape.index]));
  }
  return all;
}

}  // namespace gale::scheduler
