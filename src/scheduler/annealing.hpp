#pragma once

#include <cstdint>
#include <vector>

#include "scheduler/arrangement.hpp"

namespace gale::scheduler {

enum class Aim : std::uint8_t {
  /// The least cost. An executor that leaves its home must pay for itself.
  least_cost,
  /// The fewest executors away from home, and only then the least cost.
  fewest_moves,
};

/// Improves an arrangement by simulated annealing. Hard rules come before the load cap, and the cap
/// before the aim. It never leaves a worse one, empties no worker, and makes about `steps` tries of
/// the usual cost, drawn from a fixed sequence, so that the result is always the same.
void anneal(Arrangement& arrangement, const std::vector<bool>& is_movable, Aim aim,
            std::int64_t steps);

}  // namespace gale::scheduler
