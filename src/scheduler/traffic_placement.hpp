#pragma once

#include <cstdint>

#include "scheduler/resources.hpp"

namespace gale::scheduler {

/// Places one topology as `traffic` does: a new one for the least cost; one that has lost executors
/// or lacks workers with the fewest moves; one that is being rebalanced for the least cost that is
/// worth its moves. It changes nothing unless every hard rule can be met, and then says why.
///
/// `book` must be without the topology's own workers. Returns whether it changed anything.
bool place_for_traffic(Cluster& cluster, const Shape& shape, const ResourceBook& book,
                       bool rebalances, std::int64_t steps);

}  // namespace gale::scheduler
