#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "model/messages.hpp"

namespace gale::supervisor {

/// Keeps one machine's workers as nimbus has assigned them: starts, restarts and stops them, and
/// passes orders down and news up. It does no I/O and reads no clock.
class Supervisor {
 public:
  /// None of these may call the supervisor before it returns.
  class Ports {
   public:
    virtual ~Ports() = default;

    /// Returns the process id, or throws `Error`. `on_exit` must follow, once.
    virtual int start_worker(int port, const std::vector<std::string>& command) = 0;
    virtual void send_to_worker(int port, const model::ToWorker& message) = 0;
    virtual void kill_worker(int port) = 0;
    virtual void send_to_nimbus(model::WorkerNews news) = 0;
  };

  struct Setup {
    model::SupervisorInfo info;
    std::string link_secret;
    /// Above any that this supervisor has given out in an earlier life.
    std::uint64_t first_incarnation = 1;
  };

  Supervisor(Setup setup, Ports& ports);

  /// All that is to run here, in place of what was.
  void assign(std::vector<model::Deployment> deployments, TimePoint now);
  void order(const std::string& topology_id, const model::Orders& orders, TimePoint now);

  void on_message(int port, model::FromWorker message);
  void on_exit(int port, const model::WorkerExit& exit, TimePoint now);
  void on_tick(TimePoint now);
  TimePoint deadline() const;

 private:
  /// One version of one topology's assignment.
  struct Tenant {
    std::string topology_id;
    std::uint64_t version = 0;

    bool operator==(const Tenant&) const = default;
  };

  struct Slot {
    Tenant tenant;  // the one that runs, or last ran
    bool running = false;
    bool stopping = false;
    TimePoint started_at;
    Duration next_pause{};
    TimePoint due = kNever;  // to start if not running, else to kill
  };

  struct Topology {
    model::Deployment deployment;
    std::optional<model::Orders> orders;
  };

  const Topology* wanted_in(int port) const;
  void reconcile(int port, Slot& slot, TimePoint now);
  void start(int port, Slot& slot, const Topology& topology, TimePoint now);
  void after_exit(int port, Slot& slot, const model::WorkerExit& exit, TimePoint now);
  void report(int port, model::FromWorker news);

  Setup setup_;
  Ports& ports_;
  std::map<int, Slot> slots_;
  std::map<std::string, Topology> topologies_;
  std::uint64_t next_incarnation_;
};

}  // namespace gale::supervisor
