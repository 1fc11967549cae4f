#pragma once

#include <functional>
#include <map>
#include <memory>

#include "net/event_loop.hpp"
#include "supervisor/supervisor.hpp"

namespace gale::supervisor {

/// A supervisor with real processes and the real clock. Its workers die with it.
class SupervisorShell final : private Supervisor::Ports {
 public:
  /// `to_nimbus` must not call the shell before it returns.
  SupervisorShell(net::EventLoop& loop, Supervisor::Setup setup,
                  std::function<void(model::WorkerNews)> to_nimbus);
  SupervisorShell(const SupervisorShell&) = delete;
  SupervisorShell& operator=(const SupervisorShell&) = delete;
  ~SupervisorShell() override;

  void assign(std::vector<model::Deployment> deployments);
  void order(const std::string& topology_id, const model::Orders& orders);

 private:
  class WorkerProcess;

  int start_worker(int port, const std::vector<std::string>& command) override;
  void send_to_worker(int port, const model::ToWorker& message) override;
  void kill_worker(int port) override;
  void send_to_nimbus(model::WorkerNews news) override { to_nimbus_(std::move(news)); }
  void step(const std::function<void(TimePoint)>& event);

  net::EventLoop& loop_;
  std::function<void(model::WorkerNews)> to_nimbus_;
  Supervisor supervisor_;
  net::Timer timer_;
  std::map<int, std::unique_ptr<WorkerProcess>> workers_;
};

}  // namespace gale::supervisor
