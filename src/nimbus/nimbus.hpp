#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "nimbus/live_topology.hpp"
#include "scheduler/blacklist.hpp"
#include "store/store.hpp"

namespace gale::nimbus {

/// Places topologies on supervisors and leads each through its life. It reads no clock, runs no
/// code of the user's, and does no I/O but through its store and ports.
///
/// A record is committed before anyone hears of it, so a successor on the same store carries on
/// with the same assignments.
class Nimbus {
 public:
  /// None of these may call nimbus before it returns.
  class Ports {
   public:
    virtual ~Ports() = default;

    /// All that a supervisor is to run.
    virtual void assign(const std::string& supervisor,
                        std::vector<model::Deployment> deployments) = 0;
    virtual void order(const std::string& supervisor, const std::string& topology_id,
                       const model::Orders& orders) = 0;

    virtual void on_placed(const std::string& topology_id, const scheduler::Snapshot& snapshot,
                           const scheduler::Decision& decision) = 0;
    /// The scheduler has left it with no workers.
    virtual void on_unplaced(const std::string& topology_id, const std::string& reason) = 0;
    /// The scheduler has crashed, hung or talked nonsense. Nothing changes until the next round.
    virtual void on_round_failed(const std::string& reason) = 0;
    virtual void on_notice(const std::string& notice) = 0;
    /// The last that is heard of a topology.
    virtual void on_ended(const LiveTopology& topology, TimePoint now) = 0;
  };

  /// `config` is the cluster's. Throws `Error` if one of its scheduling keys is wrong.
  Nimbus(store::Store& store, Config config, scheduler::Scheduler scheduler, Ports& ports);

  /// Returns the topology's id, which is made as in Storm. Throws `Error` if its name is in use,
  /// or if one of its scheduling keys is wrong.
  std::string submit(model::Submission submission, std::int64_t epoch_seconds, TimePoint now);
  /// Drains a topology and ends it with `exit_status`.
  void interrupt(const std::string& topology_id, int exit_status, TimePoint now);

  void on_supervisor_joined(model::SupervisorInfo supervisor, TimePoint now);
  /// It is dead, with all its workers.
  void on_supervisor_lost(const std::string& supervisor, TimePoint now);
  void on_failed_delivery(const std::string& supervisor, TimePoint now) {
    blacklist_.on_failed_delivery(supervisor, now);
  }
  void on_news(const model::WorkerNews& news, TimePoint now);
  void on_tick(TimePoint now);
  TimePoint deadline() const;

  /// Null once it has ended.
  const LiveTopology* find(const std::string& topology_id) const;

  /// The cluster as a scheduler would see it now, but for the blacklist.
  scheduler::Snapshot snapshot(TimePoint now) const;

 private:
  struct Member {
    model::SupervisorInfo info;
    TimePoint joined_at;
  };

  void schedule(TimePoint now);
  void apply(LiveTopology& topology, const scheduler::Snapshot& snapshot,
             const scheduler::Decision& decision, TimePoint now);
  void send_assignments(const std::string& supervisor);
  /// Sends new orders, and removes the topology if it is over.
  void follow_up(const std::string& topology_id, TimePoint now);

  store::Store& store_;
  Config config_;
  scheduler::Scheduler scheduler_;
  scheduler::Blacklist blacklist_;
  Duration round_period_;
  TimePoint next_round_ = kNever;
  Ports& ports_;
  std::map<std::string, Member> supervisors_;
  std::set<std::string> dead_supervisors_;
  std::map<std::string, LiveTopology> topologies_;
  std::map<std::string, model::Deployment> last_by_name_;  // of ended topologies
  std::uint64_t submissions_ = 0;
};

}  // namespace gale::nimbus
