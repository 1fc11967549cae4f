#pragma once

// The steps that Storm's schedulers share.

#include <vector>

#include "scheduler/cluster.hpp"

namespace gale::scheduler {

using Shapes = std::vector<const Shape*>;

Shapes all_shapes(const Cluster& cluster);
Shapes needs_scheduling(const Cluster& cluster, Shapes shapes);

/// The first `count` available slots in Storm's order: one from each supervisor in turn, those with
/// the most free first, so that workers spread over machines.
std::vector<Slot> sort_slots(const Cluster& cluster, int count);

/// Deals a topology's unassigned executors over as many new workers as it lacks.
void even_pass(Cluster& cluster, const Shape& shape);

/// If the settings ask for it, moves whole workers to supervisors that have none.
void use_idle_supervisors(Cluster& cluster, const Shapes& shapes);

/// The DefaultScheduler, for these topologies alone.
void default_schedule(Cluster& cluster, const Shapes& shapes);

}  // namespace gale::scheduler
