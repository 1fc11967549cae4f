#pragma once

#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "engine/host.hpp"

namespace gale::engine {

class Executor;
class Watchdog;

/// The executors of one worker, each on its thread. After `start`, safe from any thread.
class Engine {
 public:
  explicit Engine(Host::Setup setup);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  /// Opens the bolts. Spouts wait for their orders.
  void start();
  void direct(const model::Orders& orders);
  /// Fails every open tree, for some of its tuples or acks may have been lost between workers.
  void on_loss(const std::string& reason);
  void request_stop();
  /// Stops, and waits for every task to close. Only for the thread that called `start`.
  void join();

  /// All but what only the transport knows.
  model::WorkerState state() const;
  std::vector<model::ExecutorStats> stats() const;
  /// The executors that have yet to close, by name.
  std::vector<std::string> still_running() const;

  const Plan& plan() const { return host_.plan(); }
  Fabric& fabric() { return host_.fabric(); }

 private:
  void keep_watch(const std::stop_token& stop);

  Host host_;
  std::vector<std::unique_ptr<Executor>> executors_;
  std::unique_ptr<Watchdog> watchdog_;
  std::jthread watchdog_thread_;
  std::vector<std::jthread> threads_;
};

}  // namespace gale::engine
