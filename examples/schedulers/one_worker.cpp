// A custom scheduler: each new topology gets one worker, on the supervisor with the most free
// slots.
//
//   gale plan --scheduler build/release/bin/one-worker --supervisors 3 build/release/bin/colours

#include <algorithm>
#include <gale/scheduler.hpp>

namespace {

using namespace gale::scheduler;

Decisions schedule(const Snapshot& snapshot) {
  std::map<std::string, std::set<int>> free_ports;
  for (const Supervisor& supervisor : snapshot.supervisors) {
    if (snapshot.blacklist.contains(supervisor.host)) continue;
    free_ports[supervisor.id].insert(supervisor.ports.begin(), supervisor.ports.end());
  }
  Decisions decisions;
  for (const auto& [id, topology] : snapshot.topologies) {
    decisions[id].assignment = topology.assignment;
    for (const auto& [slot, executors] : topology.assignment)
      free_ports[slot.supervisor].erase(slot.port);
  }

  for (auto& [id, decision] : decisions) {
    const auto emptiest = std::ranges::max_element(
        free_ports, {}, [](const auto& entry) { return entry.second.size(); });
    if (!decision.assignment.empty() || emptiest == free_ports.end() || emptiest->second.empty())
      continue;
    const Slot slot{emptiest->first, emptiest->second.extract(emptiest->second.begin()).value()};
    for (const Component& component : snapshot.topologies.at(id).components) {
      for (const Executor executor : component.executors)
        decision.assignment[slot].push_back(executor);
    }
    decision.reasons.push_back(slot.supervisor + " had the most free slots");
  }
  return decisions;
}

}  // namespace

int main() { return gale::scheduler_main(schedule); }
