#include "scheduler/occupancy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>

namespace gale::scheduler {
namespace {

using Counts = std::vector<std::pair<std::size_t, int>>;

int count_of(const Counts& counts, std::size_t part) {
  const auto entry = std::ranges::lower_bound(counts, std::pair(part, 0));
  return entry != counts.end() && entry->first == part ? entry->second : 0;
}

/// Returns the new count.
int bump(Counts& counts, std::size_t part, int step) {
  auto entry = std::ranges::lower_bound(counts, std::pair(part, 0));
  if (entry == counts.end() || entry->first != part) entry = counts.emplace(entry, part, 0);
  const int count = entry->second += step;
  if (count == 0) counts.erase(entry);
  return count;
}

}  // namespace

Occupancy::Occupancy(const Shape& shape, const Demands& demands, const std::vector<Resources>& room)
    : shape_(shape), demands_(demands), room_(room) {
  largest_demand_.amounts.fill(thousandths(1));
  for (std::size_t part = 0; part < shape.parts.size(); ++part) {
    most_per_site_.push_back(shape.parts[part].most_per_supervisor());
    shares_memory_ = shares_memory_ || !shape.parts[part].spec->shared_memory.empty();
    largest_heap_ = std::max(largest_heap_, demands.parts[part].heap);
    for (std::size_t kind = 0; kind < Resources::kMaxKinds; ++kind) {
      largest_demand_[kind] = std::max(largest_demand_[kind], demands.parts[part].resources[kind]);
    }
  }
}

bool Occupancy::has_rules(const Shape& shape, const Demands& demands) {
  const auto is_constrained = [](const Shape::Part& part) {
    return part.most_per_supervisor() != INT_MAX || !part.incompatible.empty();
  };
  return demands.any || shape.options.one_executor_per_worker ||
         shape.options.one_component_per_worker || std::ranges::any_of(shape.parts, is_constrained);
}

std::size_t Occupancy::add_worker(std::optional<std::size_t> node) {
  const std::size_t site =
      node ? site_of_node_.try_emplace(*node, sites_.size()).first->second : sites_.size();
  if (site == sites_.size()) {
    // What other topologies have overdrawn is not this one's excess.
    Resources limit = node ? room_[*node] : Resources();
    for (std::int64_t& amount : limit.amounts) amount = std::max<std::int64_t>(amount, 0);
    sites_.push_back({node, limit});
  }
  workers_.push_back({site, demands_.max_heap});
  return workers_.size() - 1;
}

void Occupancy::add_held(const Cluster& cluster) {
  for (const auto& [slot, executors] : cluster.held(shape_)) {
    const std::size_t worker = add_worker(cluster.node_of(slot));
    for (const Executor executor : executors)
      add(shape_.part_of[shape_.index_of(executor).value()], worker);
  }
}

void Occupancy::change(std::size_t part, std::size_t index, int step) {
  Worker& worker = workers_[index];
  Site& site = sites_[worker.site];
  account(worker, -1);
  bump(worker.parts, part, step);
  const int on_site = bump(site.parts, part, step);
  if (std::max(on_site, on_site - step) >
      std::max(most_per_site_[part], count_of(site.tolerated, part)))
    excess_.crowding += step;
  recharge(worker, site);
  account(worker, 1);
}

void Occupancy::account(const Worker& worker, int sign) {
  excess_.heap += sign * std::max<std::int64_t>(0, worker.heap - worker.heap_limit);
  excess_.clashes += sign * std::max<std::int64_t>(0, worker.clashes - worker.tolerated_clashes);
  const Site& site = sites_[worker.site];
  if (!site.node || !demands_.any) return;
  for (std::size_t kind = 0; kind < Resources::kMaxKinds; ++kind) {
    excess_.resources[kind] += sign * std::max<std::int64_t>(0, site.used[kind] - site.limit[kind]);
  }
}

void Occupancy::tolerate_what_is() {
  for (Worker& worker : workers_) {
    worker.heap_limit = std::max(worker.heap_limit, worker.heap);
    worker.tolerated_clashes = worker.clashes;
  }
  for (Site& site : sites_) {
    site.tolerated = site.parts;
    for (std::size_t kind = 0; kind < Resources::kMaxKinds; ++kind)
      site.limit[kind] = std::max(site.limit[kind], site.used[kind]);
  }
  excess_ = {};
}

void Occupancy::recharge(Worker& worker, Site& site) {
  worker.clashes = count_clashes(worker.parts);
  if (!demands_.any) return;

  site.used.add(worker.charge, -1);
  worker.heap = shared(worker.parts, &SharedMemory::on_heap_mb);
  worker.charge = {{0, worker.heap + shared(worker.parts, &SharedMemory::off_heap_worker_mb)}};
  for (const auto& [part, count] : worker.parts) {
    worker.charge.add(demands_.parts[part].resources, count);
    worker.heap += demands_.parts[part].heap * count;
  }
  if (!worker.parts.empty()) {
    worker.charge[Resources::kCpu] =
        std::max(worker.charge[Resources::kCpu], demands_.least_worker_cpu);
  }
  site.used.add(worker.charge);

  const std::int64_t on_node = shared(site.parts, &SharedMemory::off_heap_node_mb);
  site.used[Resources::kMemory] += on_node - std::exchange(site.shared_memory, on_node);
}

std::int64_t Occupancy::shared(const Counts& parts, double SharedMemory::* amount) const {
  if (!shares_memory_) return 0;
  std::map<std::string_view, double> regions;
  for (const auto& [part, count] : parts) {
    for (const SharedMemory& region : shape_.parts[part].spec->shared_memory) {
      regions[region.name] = std::max(regions[region.name], region.*amount);
    }
  }
  std::int64_t total = 0;
  for (const auto& [name, megabytes] : regions) total += thousandths(megabytes);
  return total;
}

std::int64_t Occupancy::count_clashes(const Counts& parts) const {
  std::int64_t clashes = 0;
  int executors = 0;
  int of_commonest = 0;
  for (const auto& [part, count] : parts) {
    executors += count;
    of_commonest = std::max(of_commonest, count);
    for (const std::size_t enemy : shape_.parts[part].incompatible) {
      if (enemy == part) clashes += count - 1;
      if (enemy > part) clashes += count * count_of(parts, enemy);
    }
  }
  if (shape_.options.one_executor_per_worker) clashes += std::max(0, executors - 1);
  if (shape_.options.one_component_per_worker) clashes += executors - of_commonest;
  return clashes;
}

bool Occupancy::admits(std::size_t part, std::size_t worker) {
  const Excess before = excess_;
  add(part, worker);
  const bool unchanged = excess_ == before;
  remove(part, worker);
  return unchanged;
}

double Occupancy::excess() const {
  double executors = static_cast<double>(excess_.clashes + excess_.crowding) +
                     (static_cast<double>(excess_.heap) / static_cast<double>(largest_heap_));
  for (std::size_t kind = 0; kind < Resources::kMaxKinds; ++kind) {
    if (excess_.resources[kind] == 0) continue;
    executors +=
        static_cast<double>(excess_.resources[kind]) / static_cast<double>(largest_demand_[kind]);
  }
  return executors;
}

std::string Occupancy::broken_rule(const ResourceBook& book) const {
  if (excess_.resources != Resources())
    return "its supervisors lack " + book.describe(excess_.resources);
  if (excess_.heap > 0) return "its workers are over topology.worker.max.heap.size.mb";
  if (excess_.clashes > 0)
    return "it has too few workers to keep apart the executors that may not share one";
  for (const Site& site : sites_) {
    for (const auto& [part, count] : site.parts) {
      if (count <= std::max(most_per_site_[part], count_of(site.tolerated, part))) continue;
      return fmt::format("'{}' has {} executors, and a supervisor may have only {} of them",
                         shape_.parts[part].spec->id, shape_.parts[part].executors.size(),
                         most_per_site_[part]);
    }
  }
  return "";
}

Resources Occupancy::room_on(std::size_t node) const {
  Resources room = room_[node];
  if (const auto site = site_of_node_.find(node); site != site_of_node_.end())
    room.add(sites_[site->second].used, -1);
  return room;
}

std::vector<std::pair<std::size_t, Resources>> Occupancy::usage() const {
  std::vector<std::pair<std::size_t, Resources>> used;
  for (const Site& site : sites_) {
    if (site.node) used.emplace_back(*site.node, site.used);
  }
  return used;
}

}  // namespace gale::scheduler
