#pragma once

#include <optional>
#include <string>

#include "scheduler/node_order.hpp"

namespace gale::scheduler {

/// Storm's resource-aware strategy: gives each unassigned executor of a topology the first free
/// slot that fits, and backtracks at a dead end. It places all of them, or none and returns why.
///
/// `book` must be without the topology's own workers, and `order` freshly reset.
std::optional<std::string> place_by_resources(Cluster& cluster, const Shape& shape,
                                              const ResourceBook& book, NodeOrder& order);

}  // namespace gale::scheduler
