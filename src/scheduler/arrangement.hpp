#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "scheduler/cost.hpp"
#include "scheduler/occupancy.hpp"

namespace gale::scheduler {

/// One topology's executors on a fixed set of workers, with everything that `traffic` judges a
/// placement by kept up to date as they move.
class Arrangement {
 public:
  static constexpr std::size_t kNowhere = SIZE_MAX;

  /// `homes` has the worker that each executor runs in, or `kNowhere`. Every executor starts
  /// nowhere.
  Arrangement(const Cluster& cluster, const Shape& shape, const Demands& demands,
              const std::vector<Resources>& room, std::vector<Slot> slots,
              std::vector<std::size_t> homes);

  const Shape& shape() const { return shape_; }
  const std::vector<Slot>& slots() const { return slots_; }
  std::size_t workers() const { return slots_.size(); }
  std::size_t host_of(std::size_t worker) const { return hosts_[worker]; }
  std::size_t home_of(std::size_t executor) const { return homes_[executor]; }
  std::size_t worker_of(std::size_t executor) const { return worker_of_[executor]; }
  /// In no particular order.
  const std::vector<std::size_t>& members(std::size_t worker) const { return members_[worker]; }
  double executor_load(std::size_t executor) const {
    return static_cast<double>(loads_[executor]) / kLoadUnit;
  }
  double worker_load(std::size_t worker) const {
    return static_cast<double>(worker_loads_[worker]) / kLoadUnit;
  }
  double cap() const { return static_cast<double>(cap_) / kLoadUnit; }

  void move(std::size_t executor, std::size_t worker);
  /// A worker that is blacklisted, or whose port is hidden, may shed executors but gains none.
  bool is_open(std::size_t worker) const { return is_open_[worker]; }
  bool may_join(std::size_t executor, std::size_t worker) const {
    return is_open_[worker] || homes_[executor] == worker;
  }
  /// Whether it could join a worker without breaking a hard rule any further.
  bool admits(std::size_t executor, std::size_t worker);
  void tolerate_what_is() {
    if (occupancy_) occupancy_->tolerate_what_is();
  }

  struct Saved {
    std::vector<std::size_t> workers;
    double cost;
    double overload;
    double excess;
  };
  Saved save() const { return {worker_of_, cost(), overload(), excess()}; }
  void restore(const Saved& saved);
  /// What a move costs to work out, where an executor with few edges is 1.
  double work_per_move() const;

  /// As a share of the sum of all rates.
  double cost() const {
    return (by_host_.traffic() + (kWorkerTrafficWeight * by_worker_.traffic())) * per_rate_;
  }
  /// The load over the cap, summed over the workers, in mean executors.
  double overload() const { return static_cast<double>(overload_) / kLoadUnit; }
  /// What `overload` would gain if this much load went from one worker to another.
  double overload_from_shift(double load, std::size_t from, std::size_t to) const;
  double excess() const { return occupancy_ ? occupancy_->excess() : 0; }
  /// Executors that have left a home.
  int moved() const { return moved_; }
  /// Executors with no home that have joined a worker which is some other's home.
  int intruders() const { return intruders_; }
  std::string broken_rule(const ResourceBook& book) const {
    return occupancy_ ? occupancy_->broken_rule(book) : "";
  }

  /// Without the workers that are empty.
  Assignment assignment() const;

 private:
  // Loads are whole numbers, so that a worker which is back under the cap is exactly so.
  static constexpr double kLoadUnit = 1 << 30;

  void tally(std::size_t executor, std::size_t worker, int step);

  const Shape& shape_;
  std::vector<Slot> slots_;
  std::vector<std::size_t> hosts_;
  std::vector<std::size_t> homes_;
  std::vector<bool> is_a_home_;
  std::vector<bool> is_open_;
  std::vector<std::int64_t> loads_;
  std::int64_t cap_ = 0;

  std::vector<std::size_t> worker_of_;
  std::vector<std::size_t> position_;  // among its worker's members
  std::vector<std::vector<std::size_t>> members_;
  std::vector<std::int64_t> worker_loads_;
  Crossing by_worker_;
  Crossing by_host_;
  double per_rate_;
  std::optional<Occupancy> occupancy_;  // only if there are hard rules
  std::int64_t overload_ = 0;
  int moved_ = 0;
  int intruders_ = 0;
};

}  // namespace gale::scheduler
