#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/engine.hpp"
#include "net/event_loop.hpp"
#include "transport/transport.hpp"

namespace gale::worker {

/// An engine and its links: it obeys orders, and tells its state. It belongs to its loop's thread.
class Worker {
 public:
  struct Handlers {
    std::function<void(const model::WorkerState&)> on_state;
    /// Called once after an order to stop, or a fault. If `stuck` is not empty, it says which tasks
    /// did not close in time; the worker then cannot be destroyed, and the process must exit.
    std::function<void(const std::string& stuck)> on_stopped;
  };

  /// A whole topology in one worker.
  Worker(net::EventLoop& loop, const model::Blueprint& blueprint, model::TopologySpec topology,
         model::FileLocations files, Handlers handlers);
  /// One slot of an assignment. Throws `Error` if the blueprint is not what was submitted.
  Worker(net::EventLoop& loop, const model::Blueprint& blueprint, const model::Launch& launch,
         Handlers handlers);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  void obey(model::Orders orders);

  /// With no other workers, nothing listens and the port is 0.
  const model::Endpoint& endpoint() const { return endpoint_; }
  const model::WorkerState& state() const { return state_; }
  model::WorkerStats stats() const;

 private:
  Worker(net::EventLoop& loop, Handlers handlers);

  void make_engine(engine::Host::Setup setup);
  void schedule_review();
  void review();
  void stop_within(Duration grace);
  void report_stop(const std::string& stuck);

  net::EventLoop& loop_;
  Handlers handlers_;
  net::Timer grace_timer_;
  // Shared with posted handlers, which may outlive the worker.
  std::shared_ptr<std::atomic<bool>> review_posted_ = std::make_shared<std::atomic<bool>>(false);

  std::vector<model::Slot> slots_;  // by worker index; empty in a one-process run
  model::Endpoint endpoint_;
  std::optional<model::Orders> waiting_orders_;
  model::WorkerState state_;
  bool stopping_ = false;
  bool stopped_ = false;

  std::unique_ptr<engine::Engine> engine_;
  std::unique_ptr<transport::Transport> transport_;
};

}  // namespace gale::worker
