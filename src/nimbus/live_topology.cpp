#include "nimbus/live_topology.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gale::nimbus {

LiveTopology::LiveTopology(model::Deployment deployment)
    : deployment_(std::move(deployment)),
      tasks_(deployment_.submission.topology),
      job_(deployment_.submission.topology, deployment_.assignment.workers.size()) {
  reset_workers();
}

void LiveTopology::reset_workers() {
  workers_.clear();
  for (const auto& [slot, executors] : deployment_.assignment.workers) {
    workers_.emplace(slot, Worker{.index = workers_.size()});
  }
}

void LiveTopology::reassign(model::AssignmentRecord assignment, TimePoint now) {
  for (auto& [slot, worker] : workers_) retire(worker);
  deployment_.assignment = std::move(assignment);
  reset_workers();
  sent_orders_.reset();
  job_.on_reassigned(workers_.size(), now);
}

std::string LiveTopology::on_news(const model::WorkerNews& news, TimePoint now) {
  const auto found = workers_.find(news.slot);
  if (news.version != deployment_.assignment.version || found == workers_.end()) return "";
  Worker& worker = found->second;

  if (const auto* start = std::get_if<model::WorkerStart>(&news.news)) {
    worker.pid = start->pid;
    return fmt::format("worker {} started as process {}", to_string(news.slot), start->pid);
  }
  if (const auto* exit = std::get_if<model::WorkerExit>(&news.news)) {
    return on_exit(news.slot, worker, *exit, now);
  }
  if (const auto* endpoint = std::get_if<model::Endpoint>(&news.news)) {
    worker.endpoint = *endpoint;
  } else if (const auto* stats = std::get_if<model::WorkerStats>(&news.news)) {
    worker.stats = *stats;
    job_.on_stats(*stats);
  } else {
    const auto& state = std::get<model::WorkerState>(news.news);
    if (state.fault) worker.fault = state.fault->message;
    job_.on_state(worker.index, state, now);
    if (!started_at_ && job_.directive().open) started_at_ = now;
  }
  return "";
}

std::string LiveTopology::on_exit(const model::Slot& slot, Worker& worker,
                                  const model::WorkerExit& exit, TimePoint now) {
  const std::string what = fmt::format("worker {} {}{}{}", to_string(slot), to_string(exit),
                                       worker.fault.empty() ? "" : ": ", worker.fault);
  const bool was_expected = job_.outcome() && exit.clean();
  retire(worker);
  if (!job_.outcome()) retired_.forget_levels();
  if (was_expected) return "";

  job_.on_worker_lost(worker.index, what, now);
  return job_.outcome() ? "" : what + "; restarting it";
}

void LiveTopology::on_supervisor_lost(const std::string& supervisor) {
  for (auto& [slot, worker] : workers_) {
    if (slot.supervisor == supervisor) retire(worker);
  }
}

void LiveTopology::retire(Worker& worker) {
  retired_.add(deployment_.submission.topology, tasks_, worker.stats);
  worker = {.index = worker.index};
}

std::optional<model::Orders> LiveTopology::take_new_orders() {
  model::Orders orders{job_.directive()};
  for (const auto& [slot, worker] : workers_) {
    if (worker.endpoint) orders.peers[slot] = *worker.endpoint;
  }
  if (sent_orders_ == orders) return std::nullopt;
  sent_orders_ = orders;
  // These move all the time, and only a new worker needs them.
  orders.positions = job_.positions();
  return orders;
}

bool LiveTopology::is_over() const {
  const auto runs = [](const auto& entry) { return entry.second.pid != 0; };
  return job_.outcome() && std::ranges::none_of(workers_, runs);
}

model::Totals LiveTopology::totals() const {
  model::Totals totals = retired_;
  for (const auto& [slot, worker] : workers_) {
    totals.add(deployment_.submission.topology, tasks_, worker.stats);
  }
  return totals;
}

model::Measurements LiveTopology::measurements(TimePoint now) const {
  const model::Totals sums = totals();
  const double seconds = to_seconds(uptime(now));
  if (sums.executed == 0 || seconds == 0) return deployment_.submission.measured;

  const auto& components = deployment_.submission.topology.components;
  model::Measurements measured;
  for (const auto& [index, component] : sums.components)
    measured.loads[components[index].id] = component.cpu_seconds / seconds;
  for (const auto& [ends, edge] : sums.edges) {
    measured.rates[{components[ends.first].id, components[ends.second].id}] =
        static_cast<double>(edge.bytes) / seconds;
  }
  return measured;
}

}  // namespace gale::nimbus
