#include "supervisor/supervisor.hpp"

#include <algorithm>

namespace gale::supervisor {
namespace {

// The first restart is immediate. A worker that keeps dying young waits longer each time.
constexpr Duration kFirstPause = 50ms;
constexpr Duration kLongestPause = 10s;
constexpr Duration kHealthyLife = 2s;
// A worker ends itself when its grace is over, and says which task was stuck, unless it is frozen.
constexpr Duration kKillMargin = 2s;

}  // namespace

Supervisor::Supervisor(Setup setup, Ports& ports)
    : setup_(std::move(setup)), ports_(ports), next_incarnation_(setup_.first_incarnation) {
  for (const int port : setup_.info.ports) slots_[port] = {};
}

void Supervisor::assign(std::vector<model::Deployment> deployments, TimePoint now) {
  std::map<std::string, Topology> before = std::exchange(topologies_, {});
  for (model::Deployment& deployment : deployments) {
    Topology& old = before[deployment.topology_id];
    Topology& topology = topologies_[deployment.topology_id];
    if (old.deployment.assignment.version == deployment.assignment.version) {
      topology.orders = std::move(old.orders);
    }
    topology.deployment = std::move(deployment);
  }
  on_tick(now);
}

void Supervisor::order(const std::string& topology_id, const model::Orders& orders, TimePoint now) {
  const auto topology = topologies_.find(topology_id);
  if (topology == topologies_.end()) return;
  topology->second.orders = orders;
  on_tick(now);
  for (const auto& [port, slot] : slots_) {
    if (slot.running && !slot.stopping && slot.tenant.topology_id == topology_id) {
      ports_.send_to_worker(port, orders);
    }
  }
}

void Supervisor::on_message(int port, model::FromWorker message) {
  report(port, std::move(message));
}

void Supervisor::on_exit(int port, const model::WorkerExit& exit, TimePoint now) {
  after_exit(port, slots_.at(port), exit, now);
  on_tick(now);
}

void Supervisor::on_tick(TimePoint now) {
  for (auto& [port, slot] : slots_) reconcile(port, slot, now);
}

TimePoint Supervisor::deadline() const {
  TimePoint earliest = kNever;
  for (const auto& [port, slot] : slots_) earliest = std::min(earliest, slot.due);
  return earliest;
}

const Supervisor::Topology* Supervisor::wanted_in(int port) const {
  for (const auto& [id, topology] : topologies_) {
    if (topology.deployment.assignment.workers.contains({setup_.info.id, port})) return &topology;
  }
  return nullptr;
}

void Supervisor::reconcile(int port, Slot& slot, TimePoint now) {
  const Topology* wanted = wanted_in(port);
  const Tenant tenant = wanted != nullptr ? Tenant{wanted->deployment.topology_id,
                                                   wanted->deployment.assignment.version}
                                          : Tenant{};
  const bool has_ended = wanted != nullptr && wanted->orders && wanted->orders->directive.stop;

  if (!slot.running) {
    if (slot.tenant != tenant) slot = {.tenant = tenant, .due = now};
    if (wanted == nullptr || has_ended) slot.due = kNever;
    if (wanted != nullptr && now >= slot.due) start(port, slot, *wanted, now);
  } else if (!slot.stopping && (slot.tenant != tenant || has_ended)) {
    const model::Orders eviction{
        {.stop = true, .grace_seconds = to_seconds(model::kGraceAfterError)}};
    const model::Orders& orders = has_ended ? *wanted->orders : eviction;
    ports_.send_to_worker(port, orders);
    slot.stopping = true;
    slot.due = now + from_seconds(orders.directive.grace_seconds) + kKillMargin;
  } else if (now >= slot.due) {
    ports_.kill_worker(port);
    slot.due = kNever;
  }
}

void Supervisor::start(int port, Slot& slot, const Topology& topology, TimePoint now) {
  slot.started_at = now;
  try {
    report(port,
           model::WorkerStart{ports_.start_worker(port, topology.deployment.submission.command)});
  } catch (const Error& error) {
    return after_exit(port, slot, {.error = error.what()}, now);
  }
  slot.running = true;
  slot.due = kNever;
  ports_.send_to_worker(
      port,
      model::Launch{
          topology.deployment, {setup_.info.id, port}, next_incarnation_++, setup_.link_secret});
}

void Supervisor::after_exit(int port, Slot& slot, const model::WorkerExit& exit, TimePoint now) {
  report(port, exit);
  slot.running = slot.stopping = false;
  if (now - slot.started_at >= kHealthyLife) slot.next_pause = {};
  slot.due = now + slot.next_pause;
  slot.next_pause = std::clamp(slot.next_pause * 2, kFirstPause, kLongestPause);
}

void Supervisor::report(int port, model::FromWorker news) {
  const Tenant& tenant = slots_.at(port).tenant;
  ports_.send_to_nimbus(
      {tenant.topology_id, tenant.version, {setup_.info.id, port}, std::move(news)});
}

}  // namespace gale::supervisor
