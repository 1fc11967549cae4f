#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "scheduler/scheduler.hpp"

namespace gale::scheduler {

/// A scheduler's working copy of a snapshot, with the operations of Storm's class of that name.
/// Each edit shows at once. The snapshot must outlive it.
class Cluster {
 public:
  /// Ports in ascending order, by supervisor id. No entry is empty.
  using Ports = std::map<std::string, std::set<int>>;

  explicit Cluster(const Snapshot& snapshot);

  const Snapshot::Topology& topology(const std::string& id) const {
    return snapshot_.topologies.at(id);
  }
  const model::Assignment& held(const std::string& id) const {
    return decisions_.at(id).assignment;
  }
  /// In task order.
  std::vector<model::Executor> unassigned(const std::string& id) const;
  /// The topologies that have too few workers or an unassigned executor, in id order.
  std::vector<std::string> needs_scheduling() const;

  /// Listed by a supervisor whose host is not blacklisted, be it in use or not.
  bool is_assignable(const model::Slot& slot) const;
  /// Assignable, and held by no topology.
  const Ports& available() const { return available_; }
  int available_count() const { return available_count_; }

  void free(const std::string& id, const model::Slot& slot);
  /// The slot must be available, and the executors unassigned.
  void assign(const std::string& id, const model::Slot& slot,
              std::vector<model::Executor> executors);
  void explain(const std::string& id, std::string reason);

  Decisions decisions() &&;

 private:
  bool take(const model::Slot& slot);

  const Snapshot& snapshot_;
  Ports assignable_;
  Ports available_;
  int available_count_ = 0;
  Decisions decisions_;
};

}  // namespace gale::scheduler
