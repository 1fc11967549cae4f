#pragma once

#include "model/topology.hpp"

namespace gale::model {

inline constexpr std::size_t kMaxComponents = 1000;
inline constexpr std::size_t kMaxStreams = 1000;  // of one component
inline constexpr std::size_t kMaxFields = 10'000;
inline constexpr std::int64_t kMaxComponentTasks = 32'768;
inline constexpr std::int64_t kMaxTasks = 100'000;
inline constexpr std::int64_t kMaxExecutors = 10'000;
/// Pairs of executors of which one sends the other tuples or acks.
inline constexpr std::int64_t kMaxExecutorPairs = 2'000'000;

/// The topology as it will run: with `overrides` in its config and its components in id order.
/// Throws `Errors`, with every mistake.
TopologySpec resolve(TopologySpec topology, const Config& overrides);

}  // namespace gale::model
