#pragma once

// The greedy steps around `traffic`'s search.

#include <vector>

#include "scheduler/arrangement.hpp"

namespace gale::scheduler {

/// Gives each executor, heaviest first, to the least loaded worker that admits it.
void pack_heaviest_first(Arrangement& arrangement, std::vector<std::size_t> executors);

/// Lines all executors up so that those which exchange tuples are close, each component spread
/// evenly along its part of the line, and cuts that into workers of equal load, host by host.
void pack_along_the_graph(Arrangement& arrangement);

/// Gives every worker an executor and, as far as single moves can, brings each under the cap.
void level(Arrangement& arrangement, const std::vector<bool>& is_movable);

/// Executors of one component and size cannot be told apart. Among those, sends as many as possible
/// home, and deals the others in turn, so that the result is easy to read.
void tidy(Arrangement& arrangement, const std::vector<bool>& is_movable);

}  // namespace gale::scheduler
