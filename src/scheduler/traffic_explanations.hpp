#pragma once

#include <vector>

#include "scheduler/arrangement.hpp"

namespace gale::scheduler {

/// Says for each executor what keeps it where it is: the best that moving it alone would do.
void explain_arrangement(Cluster& cluster, Arrangement& arrangement,
                         const std::vector<bool>& is_pinned, bool rebalances);

}  // namespace gale::scheduler
