#pragma once

#include <string>
#include <vector>

#include "model/topology.hpp"

namespace gale::cli {

/// Runs a topology's executable, which then only says what it would run. Throws `Error` if it
/// ends without having done so.
model::TopologySpec describe(const std::vector<std::string>& command);

}  // namespace gale::cli
