#include "nimbus/nimbus.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "model/json.hpp"
#include "scheduler/from_spec.hpp"
#include "scheduler/plan_format.hpp"
#include "scheduler/schedulers.hpp"

namespace gale::nimbus {
namespace {

constexpr const char* kTopologies = "topologies";
constexpr const char* kAssignments = "assignments";
constexpr Duration kRetryPause = 1s;
constexpr std::size_t kMostRemembered = 1000;

std::set<std::string> supervisors_of(const LiveTopology& topology) {
  std::set<std::string> supervisors;
  for (const auto& [id, host] : topology.deployment().assignment.hosts) supervisors.insert(id);
  return supervisors;
}

/// For `use.old.assignment`.
void remember(const model::Deployment& last, scheduler::Topology& topology) {
  topology.previous = last.assignment.workers;
  const scheduler::Topology then = scheduler::topology_of(last.submission.topology);
  for (const scheduler::Component& component : then.components) {
    for (const model::Executor executor : component.executors)
      topology.previous_components[executor] = component.id;
  }
}

}  // namespace

Nimbus::Nimbus(store::Store& store, Config config, scheduler::Scheduler scheduler, Ports& ports)
    : store_(store),
      config_(std::move(config)),
      scheduler_(std::move(scheduler)),
      blacklist_(scheduler::cluster_options(config_)),
      round_period_(from_seconds(scheduler::cluster_options(config_).round_period_secs)),
      ports_(ports) {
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
  scheduler::validate(
      {.topologies = {{name, scheduler::topology_of(submission.topology)}}, .config = config_});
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
  supervisors_[id] = {std::move(supervisor), now};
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
  if (!notice.empty()) ports_.on_notice(notice);
  follow_up(news.topology_id, now);
}

void Nimbus::on_tick(TimePoint now) {
  if (now >= next_round_) schedule(now);
  std::vector<std::string> ids;
  for (auto& [id, topology] : topologies_) {
    topology.job().on_tick(now);
    ids.push_back(id);
  }
  for (const std::string& id : ids) follow_up(id, now);
}

TimePoint Nimbus::deadline() const {
  TimePoint earliest = next_round_;
  for (const auto& [id, topology] : topologies_)
    earliest = std::min(earliest, topology.job().deadline());
  return earliest;
}

const LiveTopology* Nimbus::find(const std::string& topology_id) const {
  const auto topology = topologies_.find(topology_id);
  return topology == topologies_.end() ? nullptr : &topology->second;
}

scheduler::Snapshot Nimbus::snapshot(TimePoint now) const {
  scheduler::Snapshot snapshot{.config = config_};
  for (const auto& [id, member] : supervisors_) {
    snapshot.supervisors.push_back(member.info);
    snapshot.supervisors.back().uptime_secs += to_seconds(now - member.joined_at);
  }
  std::map<std::string, std::string>
      unheard;  // since a restart of nimbus; their workers may well run
  for (const auto& [id, topology] : topologies_) {
    const model::Deployment& deployment = topology.deployment();
    scheduler::Topology& entry = snapshot.topologies[id] =
        scheduler::topology_of(deployment.submission.topology, topology.measurements(now));
    entry.uptime_secs = to_seconds(topology.uptime(now));
    entry.assignment = deployment.assignment.workers;
    std::erase_if(entry.assignment, [&](const auto& worker) {
      return dead_supervisors_.contains(worker.first.supervisor);
    });
    for (const auto& [supervisor, host] : deployment.assignment.hosts) {
      if (!supervisors_.contains(supervisor) && !dead_supervisors_.contains(supervisor))
        unheard[supervisor] = host;
    }
    if (const auto last = last_by_name_.find(entry.name); last != last_by_name_.end())
      remember(last->second, entry);
  }
  for (const auto& [id, host] : unheard) snapshot.supervisors.push_back({.id = id, .host = host});
  return snapshot;
}

void Nimbus::schedule(TimePoint now) {
  next_round_ = now + round_period_;
  scheduler::Snapshot before = snapshot(now);
  scheduler::Decisions decisions;
  try {
    for (const std::string& supervisor : blacklist_.apply(before, now)) {
      ports_.on_notice(fmt::format("supervisor {} keeps failing, and is blacklisted", supervisor));
    }
    if (topologies_.empty()) return;
    decisions = scheduler_(before);
    scheduler::checked(before, decisions);
  } catch (...) {
    next_round_ = now + std::min(round_period_, kRetryPause);
    return ports_.on_round_failed(current_error());
  }
  for (auto& [id, topology] : topologies_) {
    if (!topology.job().outcome()) apply(topology, before, decisions.at(id), now);
  }
}

void Nimbus::apply(LiveTopology& topology, const scheduler::Snapshot& snapshot,
                   const scheduler::Decision& decision, TimePoint now) {
  const model::Deployment& deployment = topology.deployment();
  const bool runs = decision.status != scheduler::Status::unscheduled;
  model::AssignmentRecord record{deployment.assignment.version + 1};
  if (runs) record.workers = decision.assignment;  // part of a topology could not run
  if (!runs) ports_.on_unplaced(deployment.topology_id, decision.reasons.back());
  if (record.workers == deployment.assignment.workers) return;

  for (const auto& [slot, executors] : record.workers) {
    const auto known = supervisors_.find(slot.supervisor);
    record.hosts[slot.supervisor] = known != supervisors_.end()
                                        ? known->second.info.host
                                        : deployment.assignment.hosts.at(slot.supervisor);
  }
  store_.commit({{kAssignments, deployment.topology_id, to_json(record)}});
  std::set<std::string> concerned = supervisors_of(topology);
  topology.reassign(std::move(record), now);
  concerned.merge(supervisors_of(topology));
  if (runs) ports_.on_placed(deployment.topology_id, snapshot, decision);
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
  ports_.on_ended(topology, now);
  const model::TopologySpec& spec = topology.deployment().submission.topology;
  if (last_by_name_.size() == kMostRemembered) last_by_name_.erase(last_by_name_.begin());
  last_by_name_[spec.name] = topology.deployment();
  topologies_.erase(topologies_.find(topology_id));
  for (const std::string& supervisor : supervisors) send_assignments(supervisor);
  schedule(now);  // its slots are free
}

}  // namespace gale::nimbus
