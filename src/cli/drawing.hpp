#pragma once

// Placements as text for a terminal.

#include <string>

#include "scheduler/cluster.hpp"

namespace gale::cli {

/// A headline with the cost and imbalance, the reasons, and then hosts holding workers holding
/// executors. If the decision has explanations, each executor gets a line with its own.
std::string draw_topology(const scheduler::Cluster& cluster, const scheduler::Shape& shape,
                          const scheduler::Decision& decision, const std::string& scheduler_name);

/// What a decision changes in `before`: a line for each pair of slots between which executors go.
std::string draw_changes(const scheduler::Shape& shape, const scheduler::Assignment& before,
                         const scheduler::Decision& decision);

/// "0.4167", or "416,667".
std::string format_cost(double cost);

}  // namespace gale::cli
