#include "scheduler/arrangement.hpp"

#include <algorithm>
#include <cmath>

namespace gale::scheduler {

Arrangement::Arrangement(const Cluster& cluster, const Shape& shape, const Demands& demands,
                         const std::vector<Resources>& room, std::vector<Slot> slots,
                         std::vector<std::size_t> homes)
    : shape_(shape),
      slots_(std::move(slots)),
      hosts_(number_hosts(cluster, slots_)),
      homes_(std::move(homes)),
      is_a_home_(slots_.size()),
      worker_of_(homes_.size(), kNowhere),
      position_(homes_.size()),
      members_(slots_.size()),
      worker_loads_(slots_.size()),
      by_worker_(shape, slots_.size()),
      by_host_(shape, std::ranges::max(hosts_) + 1),
      per_rate_(by_host_.total_rate() > 0 ? 1 / by_host_.total_rate() : 0) {
  const std::vector<double> loads = executor_loads(shape);
  // Rounded down, so that a worker which is exactly at the cap is not over it.
  for (const double load : loads) loads_.push_back(static_cast<std::int64_t>(load * kLoadUnit));
  cap_ = std::llround(load_cap(loads, slots_.size()) * kLoadUnit);
  for (const std::size_t home : homes_) {
    if (home != kNowhere) is_a_home_[home] = true;
  }
  for (const Slot& slot : slots_) is_open_.push_back(cluster.is_assignable(slot));
  if (!Occupancy::has_rules(shape, demands)) return;
  occupancy_.emplace(shape, demands, room);
  for (const Slot& slot : slots_) occupancy_->add_worker(cluster.node_of(slot));
}

void Arrangement::move(std::size_t executor, std::size_t worker) {
  const std::size_t from = std::exchange(worker_of_[executor], worker);
  const bool changes_host =
      from == kNowhere || worker == kNowhere || hosts_[from] != hosts_[worker];
  if (from != kNowhere) {
    std::vector<std::size_t>& left = members_[from];
    position_[left.back()] = position_[executor];
    left[position_[executor]] = left.back();
    left.pop_back();
    tally(executor, from, -1);
    by_worker_.remove(executor, from);
    if (changes_host) by_host_.remove(executor, hosts_[from]);
    if (occupancy_) occupancy_->remove(shape_.part_of[executor], from);
  }
  if (worker == kNowhere) return;
  position_[executor] = members_[worker].size();
  members_[worker].push_back(executor);
  tally(executor, worker, 1);
  by_worker_.add(executor, worker);
  if (changes_host) by_host_.add(executor, hosts_[worker]);
  if (occupancy_) occupancy_->add(shape_.part_of[executor], worker);
}

void Arrangement::tally(std::size_t executor, std::size_t worker, int step) {
  std::int64_t& load = worker_loads_[worker];
  overload_ -= std::max<std::int64_t>(0, load - cap_);
  load += step * loads_[executor];
  overload_ += std::max<std::int64_t>(0, load - cap_);
  const std::size_t home = homes_[executor];
  if (home != kNowhere && home != worker) moved_ += step;
  if (home == kNowhere && is_a_home_[worker]) intruders_ += step;
}

bool Arrangement::admits(std::size_t executor, std::size_t worker) {
  return !occupancy_ || occupancy_->admits(shape_.part_of[executor], worker);
}

void Arrangement::restore(const Saved& saved) {
  for (std::size_t executor = 0; executor < saved.workers.size(); ++executor) {
    if (worker_of_[executor] != saved.workers[executor]) move(executor, saved.workers[executor]);
  }
}

double Arrangement::work_per_move() const {
  constexpr double kFewEdges = 4;
  constexpr std::size_t kCellsInCache = 500'000;
  const double for_edges = std::max(1.0, by_worker_.edges_per_executor() / kFewEdges);
  return slots_.size() * shape_.parts.size() > kCellsInCache ? for_edges * 3 : for_edges;
}

double Arrangement::overload_from_shift(double load, std::size_t from, std::size_t to) const {
  const auto gain = [&](std::size_t worker, double added) {
    const double over = worker_load(worker) - cap();
    return std::max(0.0, over + added) - std::max(0.0, over);
  };
  return gain(from, -load) + gain(to, load);
}

Assignment Arrangement::assignment() const {
  Assignment workers;
  for (std::size_t worker = 0; worker < slots_.size(); ++worker) {
    if (members_[worker].empty()) continue;
    std::vector<Executor>& executors = workers[slots_[worker]];
    for (const std::size_t executor : members_[worker])
      executors.push_back(shape_.executors[executor]);
  }
  return workers;
}

}  // namespace gale::scheduler
