// Storm's IsolationScheduler: listed topologies get hosts of their own, and the others the rest.

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "base/text.hpp"
#include "model/tasks.hpp"
#include "scheduler/hosts.hpp"
#include "scheduler/schedulers.hpp"
#include "scheduler/storm_steps.hpp"

namespace gale::scheduler {
namespace {

/// What an isolated topology has yet to be given.
struct Claim {
  Claim(const Shape& shape, int hosts) {
    const int workers = shape.wanted_workers();
    for (int worker = 0; worker < workers; ++worker) {
      std::vector<Executor> group;
      for (std::size_t i = worker; i < shape.executors.size(); i += workers)
        group.push_back(shape.executors[i]);
      groups.insert(groups.end(), std::move(group));
    }
    if (workers == 0) return;
    for (const int share : model::divide(workers, std::min(hosts, workers))) shares.insert(share);
  }

  std::set<std::vector<Executor>> groups;             // its workers, in task order
  std::multiset<std::size_t, std::greater<>> shares;  // workers per host
};

using Claims = std::map<const Shape*, Claim>;  // shapes lie in id order

/// Uses up the share and the groups of a host that is as it should be.
bool keep_if_right(const Cluster& cluster, const std::vector<Tenant>& tenants, Claims& claims) {
  if (tenants.empty() || !claims.contains(tenants.front().shape)) return false;
  const Shape& shape = *tenants.front().shape;
  Claim& claim = claims.at(&shape);
  const auto is_a_group = [&](const Tenant& tenant) {
    return tenant.shape == &shape && claim.groups.contains(cluster.held(shape).at(tenant.slot));
  };
  const auto share = claim.shares.find(tenants.size());
  if (share == claim.shares.end() || !std::ranges::all_of(tenants, is_a_group)) return false;
  claim.shares.erase(share);
  for (const Tenant& tenant : tenants) claim.groups.erase(cluster.held(shape).at(tenant.slot));
  return true;
}

void place_share(Cluster& cluster, const Shape& shape, Claim& claim, std::span<const Slot> slots,
                 std::size_t host) {
  for (const Slot& slot : slots) {
    auto group = claim.groups.extract(claim.groups.begin());
    for (const Executor executor : group.value()) {
      cluster.explain(shape, executor, [&] {
        return fmt::format(
            "executors were dealt in turn, and this worker went to {}, which the topology has to "
            "itself",
            cluster.hosts()[host].name);
      });
    }
    cluster.assign(shape, slot, std::move(group.value()));
  }
  cluster.blacklist(host);
}

void take_hosts(Cluster& cluster, Claims& claims, const std::vector<std::vector<Tenant>>& tenants) {
  const std::vector<std::size_t> hosts = hosts_by_size(cluster);
  auto host = hosts.begin();
  for (auto& [shape, claim] : claims) {
    std::size_t missing = 0;
    for (const std::size_t share : claim.shares) {
      const std::vector<Slot> slots =
          host != hosts.end() ? assignable_slots(cluster, *host) : std::vector<Slot>();
      if (slots.size() < share) {
        ++missing;
        continue;
      }
      for (const Tenant& tenant : tenants[*host]) {
        if (!claims.contains(tenant.shape)) evict(cluster, tenant, *shape);
      }
      place_share(cluster, *shape, claim, std::span(slots).first(share), *host++);
    }
    if (missing > 0) {
      cluster.explain(*shape, fmt::format("it lacks {} of its own hosts: none that is left has {}",
                                          missing, counted(*claim.shares.begin(), "slot")));
    } else if (!claim.shares.empty()) {
      cluster.explain(*shape,
                      fmt::format("it took {} for itself", counted(claim.shares.size(), "host")));
    }
  }
}

}  // namespace

Decisions schedule_isolation(const Snapshot& snapshot) {
  Cluster cluster(snapshot);
  if (cluster.options().isolated_hosts.empty()) {
    throw Error(
        "the isolation scheduler needs isolation.scheduler.machines, a map from a topology's "
        "name to its number of hosts");
  }
  Claims claims;
  Shapes sharing;
  for (const Shape& shape : cluster.shapes()) {
    const int hosts = isolated_hosts_of(cluster, shape);
    if (hosts > 0) {
      claims.try_emplace(&shape, shape, hosts);
    } else {
      sharing.push_back(&shape);
    }
  }

  // A reserved host counts as blacklisted for the rest of the round.
  const std::vector<std::vector<Tenant>> tenants = tenants_by_host(cluster);
  for (std::size_t host = 0; host < tenants.size(); ++host) {
    if (keep_if_right(cluster, tenants[host], claims)) {
      cluster.blacklist(host);
      continue;
    }
    for (const Tenant& tenant : tenants[host]) {
      if (claims.contains(tenant.shape)) cluster.free(*tenant.shape, tenant.slot);
    }
  }
  take_hosts(cluster, claims, tenants);
  default_schedule(cluster, sharing);
  return std::move(cluster).decisions();
}

}  // namespace gale::scheduler
