#pragma once

// What a placement costs. docs/plan-format.md has the model.

#include <cstdint>
#include <map>
#include <vector>

#include "scheduler/cluster.hpp"

namespace gale::scheduler {

/// Traffic between workers costs this much of traffic between hosts.
inline constexpr double kWorkerTrafficWeight = 0.25;

/// The load of each executor, scaled to a mean of 1. A component that states none gets the mean.
std::vector<double> executor_loads(const Shape& shape);

/// The most load that a worker may have: 10% over the mean, or 5% over what heaviest-first
/// packing achieves where that is more.
double load_cap(std::vector<double> loads, std::size_t workers);

/// The traffic that leaves its place, a worker or a host, kept up to date as executors move.
class Crossing {
 public:
  Crossing(const Shape& shape, std::size_t places);

  /// The sum of the rates of all edges.
  double total_rate() const { return total_rate_; }
  double edges_per_executor() const;
  /// Meaningful when every executor is somewhere.
  double traffic() const { return traffic_; }

  void add(std::size_t executor, std::size_t place) { change(executor, place, 1); }
  void remove(std::size_t executor, std::size_t place) { change(executor, place, -1); }

 private:
  /// What a place has of one component.
  struct Holding {
    std::int32_t executors = 0;
    std::int32_t tasks = 0;
    std::int32_t first_executor = 0;  // 1 if it has the lowest task
  };

  enum class Kind : std::uint8_t { local_first, by_key, to_first_task, to_all };

  struct Flow {
    std::uint32_t from;
    std::uint32_t to;
    Kind kind;
    double rate;
    double per_executor;  // the shares of one of `from`, and one of `to`
    double per_task;
  };

  static double kept(const Flow& flow, const Holding* place);
  void change(std::size_t executor, std::size_t place, int step);

  const Shape& shape_;
  std::vector<std::vector<Flow>> flows_;  // by each part that they touch
  std::vector<Holding> holdings_;         // by place, then by part
  double total_rate_ = 0;
  double traffic_ = 0;
};

struct Quality {
  double cost = 0;
  double between_hosts = 0;
  double between_workers = 0;
  double total_rate = 0;
  double imbalance = 0;
  /// Of the topology's load, for each worker.
  std::map<Slot, double> load_shares;
};

/// Needs an assignment with every executor in it.
Quality quality_of(const Cluster& cluster, const Shape& shape, const Assignment& assignment);

struct Move {
  Executor executor;
  Slot from;
  Slot to;
};

/// Where its executors run before a round; in a rebalance, its previous workers.
const Assignment& running_workers(const Topology& topology);

/// The executors that are in both assignments, in different slots; in task order.
std::vector<Move> moves_between(const Assignment& before, const Assignment& after);

/// Numbers the hosts of these slots from 0. A missing supervisor counts as a host of its own.
std::vector<std::size_t> number_hosts(const Cluster& cluster, const std::vector<Slot>& slots);

}  // namespace gale::scheduler
