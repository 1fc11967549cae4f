#include "scheduler/hosts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace gale::scheduler {

std::vector<std::vector<Tenant>> tenants_by_host(const Cluster& cluster) {
  std::vector<std::vector<Tenant>> tenants(cluster.hosts().size());
  for (const Shape& shape : cluster.shapes()) {
    for (const auto& [slot, executors] : cluster.held(shape)) {
      if (const auto node = cluster.node_of(slot))
        tenants[cluster.nodes()[*node].host].push_back({&shape, slot});
    }
  }
  return tenants;
}

int isolated_hosts_of(const Cluster& cluster, const Shape& shape) {
  const auto& isolated = cluster.options().isolated_hosts;
  const auto found = isolated.find(shape.name());
  return found == isolated.end() ? 0 : found->second;
}

std::vector<Slot> assignable_slots(const Cluster& cluster, std::size_t host) {
  std::vector<Slot> slots;
  for (const std::size_t index : cluster.hosts()[host].nodes) {
    const Cluster::Node& node = cluster.nodes()[index];
    if (node.blacklisted) continue;
    for (const int port : node.ports) slots.push_back({node.id(), port});
  }
  return slots;
}

std::vector<std::size_t> hosts_by_size(const Cluster& cluster) {
  std::vector<std::tuple<std::ptrdiff_t, std::ptrdiff_t, std::size_t>> ranked;
  for (std::size_t host = 0; host < cluster.hosts().size(); ++host) {
    std::ptrdiff_t assignable = 0;
    std::ptrdiff_t free = 0;
    for (const std::size_t index : cluster.hosts()[host].nodes) {
      const Cluster::Node& node = cluster.nodes()[index];
      assignable += node.blacklisted ? 0 : std::ssize(node.ports);
      free += std::ssize(node.available);
    }
    if (assignable > 0) ranked.emplace_back(-assignable, -free, host);
  }
  std::ranges::sort(ranked);
  std::vector<std::size_t> hosts;
  hosts.reserve(ranked.size());
  for (const auto& entry : ranked) hosts.push_back(std::get<2>(entry));
  return hosts;
}

void evict(Cluster& cluster, const Tenant& tenant, const Shape& heir) {
  cluster.free(*tenant.shape, tenant.slot);
  if (tenant.shape == &heir) return;
  cluster.explain(*tenant.shape,
                  fmt::format("it lost workers to '{}', which is isolated", heir.id));
}

}  // namespace gale::scheduler
