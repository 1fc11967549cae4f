#include "scheduler/cluster.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"

namespace gale::scheduler {

Cluster::Cluster(const Snapshot& snapshot) : snapshot_(snapshot) {
  for (const model::SupervisorInfo& supervisor : snapshot.supervisors) {
    if (snapshot.blacklist.contains(supervisor.host) || supervisor.ports.empty()) continue;
    std::set<int>& ports = assignable_[supervisor.id];
    ports.insert(supervisor.ports.begin(), supervisor.ports.end());
    available_count_ += static_cast<int>(ports.size());
  }
  available_ = assignable_;
  for (const auto& [id, topology] : snapshot.topologies) {
    model::Assignment& assignment = decisions_[id].assignment = topology.assignment;
    for (auto& [slot, executors] : assignment) {
      std::ranges::sort(executors);
      take(slot);
    }
  }
}

std::vector<model::Executor> Cluster::unassigned(const std::string& id) const {
  std::vector<model::Executor> all = topology(id).executors;
  std::vector<model::Executor> placed;
  for (const auto& [slot, executors] : held(id)) {
    placed.insert(placed.end(), executors.begin(), executors.end());
  }
  std::ranges::sort(all);
  std::ranges::sort(placed);
  std::vector<model::Executor> rest;
  std::ranges::set_difference(all, placed, std::back_inserter(rest));
  return rest;
}

std::vector<std::string> Cluster::needs_scheduling() const {
  std::vector<std::string> ids;
  for (const auto& [id, topology] : snapshot_.topologies) {
    if (topology.workers > std::ssize(held(id)) || !unassigned(id).empty()) ids.push_back(id);
  }
  return ids;
}

bool Cluster::is_assignable(const model::Slot& slot) const {
  const auto ports = assignable_.find(slot.supervisor);
  return ports != assignable_.end() && ports->second.contains(slot.port);
}

bool Cluster::take(const model::Slot& slot) {
  const auto ports = available_.find(slot.supervisor);
  if (ports == available_.end() || ports->second.erase(slot.port) == 0) return false;
  if (ports->second.empty()) available_.erase(ports);
  --available_count_;
  return true;
}

void Cluster::free(const std::string& id, const model::Slot& slot) {
  if (decisions_.at(id).assignment.erase(slot) == 0 || !is_assignable(slot)) return;
  available_[slot.supervisor].insert(slot.port);
  ++available_count_;
}

void Cluster::assign(const std::string& id, const model::Slot& slot,
                     std::vector<model::Executor> executors) {
  check(!executors.empty() && take(slot), "a scheduler fills only available slots, with executors");
  std::ranges::sort(executors);
  decisions_.at(id).assignment[slot] = std::move(executors);
}

void Cluster::explain(const std::string& id, std::string reason) {
  decisions_.at(id).reasons.push_back(std::move(reason));
}

Decisions Cluster::decisions() && {
  for (auto& [id, decision] : decisions_) {
    const auto wanted = std::min<std::size_t>(topology(id).workers, topology(id).executors.size());
    const std::size_t left_out = unassigned(id).size();
    if (left_out > 0) {
      decision.status = Status::unscheduled;
      explain(id,
              fmt::format("{} executors have no worker: it holds {} of the {} slots that it asks "
                          "for, and {} are free",
                          left_out, held(id).size(), topology(id).workers, available_count_));
    } else if (held(id).size() < wanted) {
      decision.status = Status::partial;
      explain(id, fmt::format("it runs on {} of {} workers", held(id).size(), wanted));
    } else {
      decision.status = Status::scheduled;
    }
  }
  return std::move(decisions_);
}

}  // namespace gale::scheduler
