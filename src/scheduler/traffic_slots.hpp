#pragma once

// Which supervisors `traffic` would like for a topology. A book here is without its own workers.

#include <vector>

#include "scheduler/resources.hpp"
#include "scheduler/slot_picker.hpp"

namespace gale::scheduler {

/// Where demands are declared, a supervisor is better the more of the topology it could hold.
SlotPicker::Preferences preferences_for(const Cluster& cluster, const Shape& shape,
                                        const ResourceBook& book, bool heeds_favourites);

/// For when an even spread cannot hold the topology: few supervisors that, with those that it is
/// on, have room for all its executors. The most useful comes first.
std::vector<std::size_t> nodes_by_need(const Cluster& cluster, const Shape& shape,
                                       const ResourceBook& book, const SlotPicker& picker);

/// Moves one worker from the host that has the most of a topology's to one that has at least two
/// fewer, if there is one and the hard rules allow.
bool spread_one_worker(Cluster& cluster, const Shape& shape, const ResourceBook& book);

}  // namespace gale::scheduler
