#pragma once

// What giving a topology hosts of its own takes, for `isolation` and `traffic` alike.

#include <vector>

#include "scheduler/cluster.hpp"

namespace gale::scheduler {

struct Tenant {
  const Shape* shape;
  Slot slot;
};

/// The workers on each host, by topology id and then in slot order.
std::vector<std::vector<Tenant>> tenants_by_host(const Cluster& cluster);

/// The number of hosts that a topology is to have to itself; 0 if it shares.
int isolated_hosts_of(const Cluster& cluster, const Shape& shape);

/// The assignable slots of a host, in slot order.
std::vector<Slot> assignable_slots(const Cluster& cluster, std::size_t host);

/// The hosts that have an assignable slot: those with the most first, then the emptiest.
std::vector<std::size_t> hosts_by_size(const Cluster& cluster);

/// Frees a worker whose host goes to `heir`.
void evict(Cluster& cluster, const Tenant& tenant, const Shape& heir);

}  // namespace gale::scheduler
