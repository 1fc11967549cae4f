#pragma once

#include "gale/placement.hpp"

namespace gale::model {

using placement::Executor;
using placement::Slot;
using SupervisorInfo = placement::Supervisor;

/// Executors are in task order. A worker's position in slot order is its *index*.
using placement::Assignment;

}  // namespace gale::model
