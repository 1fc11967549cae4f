#include "scheduler/resources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "scheduler/occupancy.hpp"

namespace gale::scheduler {
namespace {

constexpr double kStormsCpu = 10;
constexpr double kStormsHeapMb = 128;
constexpr double kStormsMaxHeapMb = 768;

// A supervisor's map of resources may give the two standard ones too.
std::optional<std::size_t> standard_kind(const std::string& name) {
  if (name == "cpu.pcore.percent" || name == "supervisor.cpu.capacity") return Resources::kCpu;
  if (name == "memory.mb" || name == "supervisor.memory.capacity.mb") return Resources::kMemory;
  return std::nullopt;
}

}  // namespace

std::int64_t thousandths(double amount) { return std::llround(amount * Resources::kUnit); }

bool Resources::covers(const Resources& demand) const {
  return std::ranges::equal(amounts, demand.amounts, [](std::int64_t have, std::int64_t need) {
    return need <= 0 || have >= need;
  });
}

ResourceBook::ResourceBook(const Cluster& cluster, Defaults defaults) : cluster_(cluster) {
  collect_names();
  room_.reserve(cluster.nodes().size());
  for (const Cluster::Node& node : cluster.nodes())
    total_capacity_.add(room_.emplace_back(capacity_of(*node.spec)));
  for (const Shape& shape : cluster.shapes()) {
    demands_.push_back(demands_of(shape, defaults));
    charge(shape);
  }
}

void ResourceBook::collect_names() {
  std::set<std::string> named;
  const auto collect = [&](const std::map<std::string, double>& amounts) {
    for (const auto& [name, amount] : amounts) {
      if (!standard_kind(name)) named.insert(name);
    }
  };
  collect(cluster_.options().named_capacities);
  for (const Cluster::Node& node : cluster_.nodes()) collect(node.spec->resources);
  for (const Shape& shape : cluster_.shapes()) {
    for (const Shape::Part& part : shape.parts) collect(part.options.named_demands);
  }
  if (names_.size() + named.size() > Resources::kMaxKinds) {
    throw Error(fmt::format("there are {} named resources; the limit is {}", named.size(),
                            Resources::kMaxKinds - names_.size()));
  }
  names_.insert(names_.end(), named.begin(), named.end());
}

std::size_t ResourceBook::kind_of(const std::string& name) const {
  return standard_kind(name).value_or(std::find(names_.begin() + 2, names_.end(), name) -
                                      names_.begin());
}

Resources ResourceBook::capacity_of(const Supervisor& supervisor) const {
  const ClusterOptions& options = cluster_.options();
  Resources capacity{{thousandths(options.cpu_capacity), thousandths(options.memory_capacity_mb)}};
  for (const auto* named : {&options.named_capacities, &supervisor.resources}) {
    for (const auto& [name, amount] : *named) capacity[kind_of(name)] = thousandths(amount);
  }
  if (supervisor.cpu) capacity[Resources::kCpu] = thousandths(*supervisor.cpu);
  if (supervisor.memory_mb) capacity[Resources::kMemory] = thousandths(*supervisor.memory_mb);
  return capacity;
}

Demands ResourceBook::demands_of(const Shape& shape, Defaults defaults) const {
  const double assumed = defaults == Defaults::storms ? 1 : 0;
  Demands demands{.max_heap = thousandths(shape.options.max_heap_mb.value_or(kStormsMaxHeapMb)),
                  .least_worker_cpu = thousandths(cluster_.options().least_worker_cpu)};
  demands.any = demands.least_worker_cpu > 0;
  for (const Shape::Part& part : shape.parts) {
    Demands::Part& demand = demands.parts.emplace_back();
    demand.heap = thousandths(part.options.on_heap_mb.value_or(kStormsHeapMb * assumed));
    demand.resources = {{thousandths(part.options.cpu.value_or(kStormsCpu * assumed)),
                         demand.heap + thousandths(part.options.off_heap_mb.value_or(0))}};
    for (const auto& [name, amount] : part.options.named_demands)
      demand.resources[kind_of(name)] = thousandths(amount);
    demands.any =
        demands.any || demand.resources != Resources() || !part.spec->shared_memory.empty();
  }
  return demands;
}

Resources ResourceBook::whole_demand(const Shape& shape) const {
  Resources total;
  for (std::size_t part = 0; part < shape.parts.size(); ++part) {
    total.add(demands(shape).parts[part].resources, std::ssize(shape.parts[part].executors));
  }
  return total;
}

Resources ResourceBook::demand_of(const Shape& shape,
                                  const std::vector<std::size_t>& executors) const {
  Resources total;
  for (const std::size_t executor : executors)
    total.add(demands(shape).parts[shape.part_of[executor]].resources);
  return total;
}

void ResourceBook::adjust(const Shape& shape, int sign) {
  if (!demands(shape).any) return;
  Occupancy occupancy(shape, demands(shape), room_);
  occupancy.add_held(cluster_);
  for (const auto& [node, used] : occupancy.usage()) room_[node].add(used, -sign);
}

std::string ResourceBook::describe(const Resources& resources) const {
  std::vector<std::string> parts;
  for (std::size_t kind = 0; kind < kinds(); ++kind) {
    if (resources[kind] <= 0) continue;
    parts.push_back(fmt::format("{} {}", static_cast<double>(resources[kind]) / Resources::kUnit,
                                names_[kind]));
  }
  return parts.empty() ? "nothing" : fmt::to_string(fmt::join(parts, " and "));
}

}  // namespace gale::scheduler
