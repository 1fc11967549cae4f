#include "worker/worker.hpp"

#include <fmt/format.h>

#include "base/system.hpp"
#include "base/text.hpp"
#include "model/json.hpp"
#include "model/validation.hpp"

namespace gale::worker {
namespace {

model::TopologySpec resolve_as_submitted(const model::Blueprint& blueprint,
                                         const model::Submission& submission) {
  model::TopologySpec own = model::resolve(blueprint.spec, submission.overrides);
  const std::string difference = model::difference(submission.topology, own);
  if (difference.empty()) return own;
  throw Error(
      fmt::format("a worker built another topology than the one that was submitted: {}. "
                  "main() must build the same one every time",
                  difference));
}

engine::Placement placement_of(const model::TopologySpec& topology, const model::Launch& launch) {
  const model::AssignmentRecord& assignment = launch.deployment.assignment;
  const model::TaskTable tasks(topology);
  engine::Placement placement{std::vector<std::size_t>(tasks.executors().size()), {}};
  for (const auto& [slot, executors] : assignment.workers) {
    const std::size_t worker = placement.host_of_worker.size();
    placement.host_of_worker.push_back(assignment.hosts.at(slot.supervisor));
    if (slot == launch.slot) placement.self = worker;
    for (const model::Executor executor : executors) {
      placement.worker_of_executor.at(tasks.executor_of(executor.first)) = worker;
    }
  }
  return placement;
}

}  // namespace

Worker::Worker(net::EventLoop& loop, Handlers handlers)
    : loop_(loop), handlers_(std::move(handlers)), grace_timer_(loop, [this] {
        report_stop(
            fmt::format("{} did not stop in time", fmt::join(engine_->still_running(), ", ")));
      }) {}

Worker::Worker(net::EventLoop& loop, const model::Blueprint& blueprint,
               model::TopologySpec topology, model::FileLocations files, Handlers handlers)
    : Worker(loop, std::move(handlers)) {
  make_engine(
      {.blueprint = &blueprint, .topology = std::move(topology), .files = std::move(files)});
  engine_->start();
}

Worker::Worker(net::EventLoop& loop, const model::Blueprint& blueprint, const model::Launch& launch,
               Handlers handlers)
    : Worker(loop, std::move(handlers)) {
  const model::Deployment& deployment = launch.deployment;
  const model::TopologySpec topology = resolve_as_submitted(blueprint, deployment.submission);
  make_engine({&blueprint, topology, placement_of(topology, launch), deployment.submission.files});

  endpoint_.incarnation = launch.incarnation;
  std::vector<std::string> names;
  for (const auto& [slot, executors] : deployment.assignment.workers) {
    slots_.push_back(slot);
    names.push_back(to_string(slot));
  }
  if (slots_.size() > 1) {
    transport_ = std::make_unique<transport::Transport>(
        engine_->plan(), engine_->fabric(),
        transport::Transport::Setup{
            .worker_names = std::move(names),
            .incarnation = launch.incarnation,
            .password = fmt::format("{} {} {}", deployment.topology_id,
                                    deployment.assignment.version, launch.link_secret),
            .on_change = [this] { schedule_review(); },
            .on_loss = [this](const std::string& reason) { engine_->on_loss(reason); }});
    endpoint_ = transport_->endpoint();
  }
  engine_->start();
}

// Executors ring the transport, and it reads their lanes: first they end, then it, then the lanes.
Worker::~Worker() {
  if (engine_) engine_->join();
}

void Worker::make_engine(engine::Host::Setup setup) {
  setup.on_change = [this] { schedule_review(); };
  engine_ = std::make_unique<engine::Engine>(std::move(setup));
}

void Worker::obey(model::Orders orders) {
  if (orders.directive.stop) return stop_within(from_seconds(orders.directive.grace_seconds));

  std::map<std::size_t, model::Endpoint> peers;
  for (std::size_t worker = 0; worker < slots_.size(); ++worker) {
    const auto known = orders.peers.find(slots_[worker]);
    if (known != orders.peers.end()) peers[worker] = known->second;
  }
  // Orders that do not know of this incarnation were meant for the one before.
  const std::size_t self = engine_->plan().self();
  if (!slots_.empty() && peers[self].incarnation != endpoint_.incarnation) return;

  if (transport_) transport_->set_peers(std::move(peers));
  waiting_orders_ = std::move(orders);
  schedule_review();
}

void Worker::schedule_review() {
  if (review_posted_->exchange(true)) return;
  loop_.post([this, alive = std::weak_ptr(review_posted_)] {
    if (!alive.expired()) review();
  });
}

void Worker::review() {
  review_posted_->exchange(false);
  // First, so that the state below has any fault of a task that has closed.
  const bool has_closed = stopping_ && engine_->still_running().empty();
  model::WorkerState state = engine_->state();
  if (transport_) {
    state.ready = state.ready && transport_->ready();
    state.broken_links = transport_->broken_links();
  }
  if (state.ready && waiting_orders_) {
    engine_->direct(*waiting_orders_);
    waiting_orders_.reset();
  }
  if (std::exchange(state_, state) != state) handlers_.on_state(state);

  if (state.fault) stop_within(model::kGraceAfterError);
  if (has_closed) report_stop("");
}

void Worker::stop_within(Duration grace) {
  if (std::exchange(stopping_, true)) return;
  engine_->request_stop();
  grace_timer_.set(steady_now() + grace);
  schedule_review();
}

void Worker::report_stop(const std::string& stuck) {
  grace_timer_.set(kNever);
  if (!std::exchange(stopped_, true)) handlers_.on_stopped(stuck);
}

model::WorkerStats Worker::stats() const {
  return {.peak_resident_bytes = peak_resident_bytes(),
          .refused_connections = transport_ ? transport_->refused_connections() : 0,
          .executors = engine_->stats()};
}

}  // namespace gale::worker
