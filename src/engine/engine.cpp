#include "engine/engine.hpp"

#include <fmt/format.h>

#include "base/system.hpp"
#include "engine/watchdog.hpp"

namespace gale::engine {

Engine::Engine(Host::Setup setup)
    : host_(std::move(setup)), watchdog_(std::make_unique<Watchdog>(host_)) {
  for (std::size_t index = 0; index < plan().tasks().executors().size(); ++index) {
    if (!plan().is_local(index)) continue;
    Executor& executor = *executors_.emplace_back(Executor::make(host_, index));
    if (auto* bolts = dynamic_cast<BoltExecutor*>(&executor)) watchdog_->watch(*bolts);
  }
}

Engine::~Engine() { join(); }

void Engine::join() {
  request_stop();
  threads_.clear();
  watchdog_thread_ = {};
}

void Engine::start() {
  for (const auto& executor : executors_) threads_.emplace_back(&Executor::run, executor.get());
  watchdog_thread_ = std::jthread([this](const std::stop_token& stop) { keep_watch(stop); });
}

void Engine::keep_watch(const std::stop_token& stop) {
  set_up_thread("watchdog");
  Bell& bell = fabric().watchdog().credit_bell;
  const std::stop_callback wake(stop, [&] { bell.ring(); });
  while (!stop.stop_requested()) {
    const TimePoint due = steady_now() + watchdog_->period();
    while (steady_now() < due && !stop.stop_requested()) bell.sleep(due);
    // A component that has turned slow is still in a batch that was sized for its old speed.
    for (const auto& executor : executors_) executor->mailbox()->call_attention();
    watchdog_->look();
  }
}

void Engine::direct(const model::Orders& orders) {
  for (const auto& executor : executors_) executor->direct(orders);
}

void Engine::on_loss(const std::string& reason) {
  for (const auto& executor : executors_) executor->on_loss(reason);
}

void Engine::request_stop() {
  for (const auto& executor : executors_) executor->request_stop();
}

model::WorkerState Engine::state() const {
  model::WorkerState state{.ready = true, .started = true, .exhausted = true, .quiet = true};
  std::optional<std::uint64_t> round;
  for (const auto& executor : executors_) {
    const Executor::Status status = executor->status();
    state.ready = state.ready && status.ready;
    state.started = state.started && status.started;
    state.exhausted = state.exhausted && status.exhausted;
    state.quiet = state.quiet && status.quiet;
    round = std::min(round.value_or(status.round), status.round);
  }
  state.round = round.value_or(0);
  // Read after the rounds, so that a quiet round comes with every failure that went before it.
  state.first_failure = host_.first_failure();
  state.fault = host_.fault();
  return state;
}

std::vector<model::ExecutorStats> Engine::stats() const {
  std::vector<model::ExecutorStats> stats;
  stats.reserve(executors_.size());
  for (const auto& executor : executors_) stats.push_back(executor->stats());
  return stats;
}

std::vector<std::string> Engine::still_running() const {
  std::vector<std::string> names;
  for (const auto& executor : executors_) {
    if (executor->status().closed) continue;
    names.push_back(
        fmt::format("{} (task {})", executor->component().spec->id, to_string(executor->range())));
  }
  return names;
}

}  // namespace gale::engine
