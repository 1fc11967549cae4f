#include "scheduler/even.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gale::scheduler {

std::vector<model::Slot> sort_slots(const Cluster& cluster, int count) {
  struct Group {
    const std::string* supervisor;
    std::size_t size;
    std::set<int>::const_iterator next;
  };
  std::vector<Group> groups;
  for (const auto& [supervisor, ports] : cluster.available()) {
    groups.push_back({&supervisor, ports.size(), ports.begin()});
  }
  std::ranges::stable_sort(groups, std::greater(), &Group::size);

  std::vector<model::Slot> slots;
  count = std::min(count, cluster.available_count());
  for (std::size_t round = 0; std::ssize(slots) < count; ++round) {
    for (Group& group : groups) {
      if (group.size <= round || std::ssize(slots) == count) break;
      slots.push_back({*group.supervisor, *group.next++});
    }
  }
  return slots;
}

void even_pass(Cluster& cluster, const std::string& id) {
  const int lacking = cluster.topology(id).workers - static_cast<int>(cluster.held(id).size());
  const std::vector<model::Slot> slots = sort_slots(cluster, lacking);
  const std::vector<model::Executor> executors = cluster.unassigned(id);
  if (slots.empty() || executors.empty()) return;

  std::vector<std::vector<model::Executor>> hands(std::min(slots.size(), executors.size()));
  for (std::size_t i = 0; i < executors.size(); ++i)
    hands[i % slots.size()].push_back(executors[i]);
  for (std::size_t i = 0; i < hands.size(); ++i) cluster.assign(id, slots[i], std::move(hands[i]));
  cluster.explain(id, fmt::format("dealt {} executors in task order over {} new workers",
                                  executors.size(), hands.size()));
}

Decisions schedule_even(const Snapshot& snapshot) {
  Cluster cluster(snapshot);
  for (const std::string& id : cluster.needs_scheduling()) even_pass(cluster, id);
  return std::move(cluster).decisions();
}

}  // namespace gale::scheduler
