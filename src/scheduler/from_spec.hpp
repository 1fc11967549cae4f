#pragma once

#include "gale/scheduler.hpp"
#include "model/messages.hpp"

namespace gale::scheduler {

/// A resolved topology as a scheduler sees it, with nothing placed. If anything has been measured,
/// that takes the place of all its hints, which are in other units.
Topology topology_of(const model::TopologySpec& spec, const model::Measurements& measured = {});

/// The loads and rates of a topology in a snapshot, such as one that a run has saved.
model::Measurements measurements_in(const Topology& topology);

}  // namespace gale::scheduler
