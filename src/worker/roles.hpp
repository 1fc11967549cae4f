#pragma once

// The ways in which a topology's executable can be asked to run. Each returns its exit status.

#include "base/fd.hpp"
#include "model/blueprint.hpp"

namespace gale::worker {

/// The whole topology in this process, led by a job of its own.
int run_alone(const model::Blueprint& blueprint);

/// One worker, for the supervisor at the other end of `socket`.
int serve_supervisor(const model::Blueprint& blueprint, Fd socket);

}  // namespace gale::worker
