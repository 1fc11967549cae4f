#pragma once

#include <map>
#include <string>
#include <utility>

#include "gale/topology.hpp"
#include "model/topology.hpp"

namespace gale::model {

/// What `gale::Topology` builds: the description, and the code that only a worker has.
struct Blueprint {
  TopologySpec spec;
  std::map<std::string, detail::Factory<Spout>> spouts;
  std::map<std::string, detail::Factory<Bolt>> bolts;
  /// By the subscriber's id and the index of its input.
  std::map<std::pair<std::string, std::size_t>, detail::Factory<Grouping>> groupings;
};

}  // namespace gale::model
