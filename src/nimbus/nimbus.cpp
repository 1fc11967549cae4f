#include "nimbus/nimbus.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "model/json.hpp"
#include "model/settings.hpp"

namespace gale::nimbus {
namespace {

constexpr const char* kTopologies = "topologies";
constexpr const char* kAssignments = "assignments";

std::set<std::string> supervisors_of(const LiveTopology& topology) {
  std::set<std::string> supervisors;
  for (const auto& [id, host] : topology.deployment().assignment.hosts) supervisors.insert(id);
  return supervisors;
}

}  // namespace

Nimbus::Nimbus(store::Store& store, scheduler::Scheduler scheduler, Ports& ports)
    : store_(store), scheduler_(std::move(scheduler)), ports_(ports) {
  const auto assignments = store.read(kAssignments);
  for (const auto& [id, record] : store.read(kTopologies)) {
    model::Deployment deployment{id, model::from_json<model::Submission>(record)};
    if (assignments.contains(id)) {
      deployment.assignment = model::from_json<model::AssignmentRecord>(assignments.at(id));
    }
    topologies_.emplace(id, std::move(deployment));
  }
}

std::string Nimbus::submit(model::Submission submission, std::int64_t epoch_seconds,
                           TimePoint now) {
  const std::string& name = submission.topology.name;
  for (const auto& [id, topology] : topologies_) {
    if (topology.deployment().submission.topology.name != name) continue;
    throw Error(fmt::format("a topology named '{}' is already running", name));
  }
  std::string id = fmt::format("{}-{}-{}", name, ++submissions_, epoch_seconds);
  store_.commit({{kTopologies, id, to_json(submission)}});
  topologies_.emplace(id, model::Deployment{id, std::move(submission)});
  schedule(now);
  return id;
}

void Nimbus::interrupt(const std::string& topology_id, int exit_status, TimePoint now) {
  const auto topology = topologies_.find(topology_id);
  if (topology == topologies_.end()) return;
  topology->second.job().interrupt(exit_status, now);
  follow_up(topology_id, now);
}

void Nimbus::on_supervisor_joined(model::SupervisorInfo supervisor, TimePoint now) {
  const std::string id = supervisor.id;
  dead_supervisors_.erase(id);
  supervisors_[id] = std::move(supervisor);
  schedule(now);
  send_assignments(id);
}

void Nimbus::on_supervisor_lost(const std::string& supervisor, TimePoint now) {
  supervisors_.erase(supervisor);
  dead_supervisors_.insert(supervisor);
  for (auto& [id, topology] : topologies_) topology.on_supervisor_lost(supervisor);
  schedule(now);
  on_tick(now);
}

void Nimbus::on_news(const model::WorkerNews& news, TimePoint now) {
  const auto topology = topologies_.find(news.topology_id);
  if (topology == topologies_.end()) return;
  const std::string notice = topology->second.on_news(news, now);
  if (!notice.empty()) ports_.on_notice(news.topology_id, notice);
  follow_up(news.topology_id, now);
}

void Nimbus::on_tick(TimePoint now) {
  std::vector<std::string> ids;
  for (auto& [id, topology] : topologies_) {
    topology.job().on_tick(now);
    ids.push_back(id);
  }
  for (const std::string& id : ids) follow_up(id, now);
}

TimePoint Nimbus::deadline() const {
  TimePoint earliest = kNever;
  for (const auto& [id, topology] : topologies_)
    earliest = std::min(earliest, topology.job().deadline());
  return earliest;
}

const LiveTopology* Nimbus::find(const std::string& topology_id) const {
  const auto topology = topologies_.find(topology_id);
  return topology == topologies_.end() ? nullptr : &topology->second;
}

scheduler::Snapshot Nimbus::snapshot() const {
  scheduler::Snapshot snapshot;
  for (const auto& [id, supervisor] : supervisors_) snapshot.supervisors.push_back(supervisor);
  for (const auto& [id, topology] : topologies_) {
    const model::Deployment& deployment = topology.deployment();
    scheduler::Snapshot::Topology& entry = snapshot.topologies[id] = {
        static_cast<int>(model::settings_of(deployment.submission.topology.config).workers),
        topology.tasks().executors(), deployment.assignment.workers};
    std::erase_if(entry.assignment, [&](const auto& worker) {
      return dead_supervisors_.contains(worker.first.supervisor);
    });
  }
  return snapshot;
}

void Nimbus::schedule(TimePoint now) {
  const scheduler::Snapshot before = snapshot();
  scheduler::Decisions decisions;
  std::string flaw;
  try {
    decisions = scheduler_(before);
    flaw = find_flaw(before, decisions);
  } catch (...) {
    flaw = current_error();
  }
  for (auto& [id, topology] : topologies_) {
    if (flaw.empty()) {
      apply(topology, decisions.at(id), now);
    } else {
      ports_.on_notice(id, "the scheduler's answer was ignored: " + flaw);
    }
  }
}

void Nimbus::apply(LiveTopology& topology, const scheduler::Decision& decision, TimePoint now) {
  const model::Deployment& deployment = topology.deployment();
  const bool runs = decision.status != scheduler::Status::unscheduled;
  model::AssignmentRecord record{deployment.assignment.version + 1};
  if (runs) record.workers = decision.assignment;  // part of a topology could not run
  const bool changes = record.workers != deployment.assignment.workers;
  if ((changes || !runs) && decision.status != scheduler::Status::scheduled &&
      !decision.reasons.empty()) {
    ports_.on_notice(deployment.topology_id, decision.reasons.back());
  }
  if (!changes) return;

  for (const auto& [slot, executors] : record.workers) {
    const auto known = supervisors_.find(slot.supervisor);
    record.hosts[slot.supervisor] = known != supervisors_.end()
                                        ? known->second.host
                                        : deployment.assignment.hosts.at(slot.supervisor);
  }
  store_.commit({{kAssignments, deployment.topology_id, to_json(record)}});
  std::set<std::string> concerned = supervisors_of(topology);
  topology.reassign(std::move(record), now);
  concerned.merge(supervisors_of(topology));
  if (runs) ports_.on_placed(deployment);
  for (const std::string& supervisor : concerned) send_assignments(supervisor);
}

void Nimbus::send_assignments(const std::string& supervisor) {
  if (!supervisors_.contains(supervisor)) return;
  std::vector<model::Deployment> deployments;
  for (const auto& [id, topology] : topologies_) {
    const model::Deployment& deployment = topology.deployment();
    if (deployment.assignment.hosts.contains(supervisor)) deployments.push_back(deployment);
  }
  ports_.assign(supervisor, std::move(deployments));
}

void Nimbus::follow_up(const std::string& topology_id, TimePoint now) {
  LiveTopology& topology = topologies_.at(topology_id);
  const std::set<std::string> supervisors = supervisors_of(topology);
  if (const auto orders = topology.take_new_orders()) {
    for (const std::string& supervisor : supervisors) {
      if (supervisors_.contains(supervisor)) ports_.order(supervisor, topology_id, *orders);
    }
  }
  if (!topology.is_over()) return;

  store_.commit({{kTopologies, topology_id}, {kAssignments, topology_id}});
  const auto ended = topologies_.extract(topology_id);
  for (const std::string& supervisor : supervisors) send_assignments(supervisor);
  ports_.on_ended(ended.mapped());
  schedule(now);  // its slots are free
}

}  // namespace gale::nimbus
