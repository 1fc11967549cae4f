#pragma once

#include <array>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "scheduler/shape.hpp"

namespace gale::scheduler {

/// A scheduler's working copy of a snapshot, with the operations of Storm's class of that name.
/// Each edit shows at once. The snapshot must outlive it.
class Cluster {
 public:
  /// A supervisor. Ports are in ascending order.
  struct Node {
    const Supervisor* spec;
    std::size_t host = 0;
    bool blacklisted = false;
    std::vector<int> ports;
    /// Those that no topology holds; none if it is blacklisted.
    std::vector<int> available;
    int used = 0;

    const std::string& id() const { return spec->id; }
  };

  struct Host {
    std::string name;
    std::vector<std::size_t> nodes;
  };

  explicit Cluster(const Snapshot& snapshot);

  const Snapshot& snapshot() const { return snapshot_; }
  const ClusterOptions& options() const { return options_; }
  /// All three are in the order of their ids.
  const std::vector<Shape>& shapes() const { return shapes_; }
  const std::vector<Node>& nodes() const { return nodes_; }
  const std::vector<Host>& hosts() const { return hosts_; }
  std::optional<std::size_t> node_of(const Slot& slot) const;

  const Assignment& held(const Shape& shape) const { return decisions_[shape.index].assignment; }
  /// Indices into `shape.executors`, in task order.
  std::vector<std::size_t> unassigned(const Shape& shape) const;
  bool has_unassigned(const Shape& shape) const {
    return placed_[shape.index] < shape.executors.size();
  }
  bool needs_scheduling(const Shape& shape) const;

  /// Listed by a supervisor whose host is not blacklisted, be it in use or not.
  bool is_assignable(const Slot& slot) const;
  /// Assignable, and held by no topology.
  bool is_available(const Slot& slot) const;
  /// Its supervisor is missing, so its worker can be neither changed nor stopped. A snapshot lists
  /// such a supervisor with no ports.
  bool is_out_of_reach(const Slot& slot) const;
  int available_count() const { return available_count_; }

  enum class Order : std::uint8_t { most_available, least_used };
  /// The first `count` nodes that have an available slot. Ties go by the other measure for
  /// `least_used`, and then by id.
  std::vector<std::size_t> first_nodes(Order order, std::size_t count) const;
  /// Each node whose slots have changed, in the order of the changes. It only grows.
  const std::vector<std::size_t>& changed_nodes() const { return changed_nodes_; }

  void free(const Shape& shape, const Slot& slot);
  /// The slot must be available, and the executors unassigned.
  void assign(const Shape& shape, const Slot& slot, std::vector<Executor> executors);
  /// `to` must be available. `why` ends the reason that is given.
  void move_worker(const Shape& shape, const Slot& from, const Slot& to, std::string_view why);
  /// Swaps all of a topology's workers. No other topology may hold these slots, but they need not
  /// be assignable. Returns what it held.
  Assignment replace(const Shape& shape, Assignment assignment);
  /// Gives each topology that is being rebalanced its old workers back, as far as they are free,
  /// so that no other takes them before its turn.
  void hold_previous_workers();
  /// For the rest of this round.
  void blacklist(std::size_t host);
  /// Keeps a topology's new workers to these hosts.
  void confine(const Shape& shape, std::set<std::string> hosts) {
    shapes_[shape.index].options.only_hosts = std::move(hosts);
  }

  void explain(const Shape& shape, std::string reason);
  /// Calls `why` only if the snapshot asks for explanations.
  void explain(const Shape& shape, Executor executor, const std::function<std::string()>& why);
  /// After an attempt that was given up.
  void forget_explanations(const Shape& shape) { decisions_[shape.index].explanations.clear(); }
  void allow(const Shape& shape, const Slot& slot, Allowance allowance);
  void adopt(const Shape& shape, Decision decision);

  /// Whether a topology with fewer workers than it asks for is only partly scheduled.
  enum class WorkerCount : std::uint8_t { matters, ignored };
  Decisions decisions(WorkerCount worker_count = WorkerCount::matters) &&;

 private:
  /// Brought up to date when asked for, so that a turn does not cost a look at every node.
  struct Ranking {
    using Key = std::tuple<int, std::ptrdiff_t, std::size_t>;

    std::set<Key> ranked;
    std::vector<Key> keys;  // by node
    std::size_t changes_seen = 0;
  };

  void occupy(const Slot& slot);
  void vacate(const Slot& slot);
  void conclude(const Shape& shape, Decision& decision, WorkerCount worker_count) const;

  const Snapshot& snapshot_;
  ClusterOptions options_;
  std::vector<Shape> shapes_;
  std::vector<Node> nodes_;
  std::vector<Host> hosts_;
  int available_count_ = 0;
  std::vector<std::size_t> changed_nodes_;
  mutable std::array<Ranking, 2> rankings_;
  std::vector<Decision> decisions_;
  std::vector<std::size_t> placed_;  // executors, by topology
};

}  // namespace gale::scheduler
