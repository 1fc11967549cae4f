#pragma once

#include <string>
#include <vector>

#include "scheduler/cluster.hpp"

namespace gale::scheduler {

/// The first `count` available slots in Storm's order: one from each supervisor in turn, those with
/// the most free first, so that workers spread over machines.
std::vector<model::Slot> sort_slots(const Cluster& cluster, int count);

/// Deals a topology's unassigned executors over as many new workers as it lacks.
void even_pass(Cluster& cluster, const std::string& id);

}  // namespace gale::scheduler
