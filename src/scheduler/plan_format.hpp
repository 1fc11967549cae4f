#pragma once

// Snapshots and decisions as the JSON of docs/plan-format.md.

#include <cstddef>
#include <string>
#include <string_view>

#include "gale/scheduler.hpp"

namespace gale::scheduler {

inline constexpr std::size_t kMaxPlanBytes = std::size_t{64} << 20;
inline constexpr int kMaxSupervisors = 50'000;
inline constexpr int kMaxSlots = 1'000'000;

/// `overrides` go over the snapshot's cluster config. Throws `Error`, naming the field, if the
/// snapshot is wrong or over a limit. A worker whose supervisor is not listed is dead, and left
/// out.
Snapshot read_snapshot(std::string_view json, const Config& overrides = {});
/// Throws `Error` if a setting is wrong, or if the whole is over a limit.
void validate(const Snapshot& snapshot);
std::string write_snapshot(const Snapshot& snapshot);

/// The result still has to be `checked`.
Decisions read_decisions(std::string_view json);
/// Adds the cost and imbalance of each topology that is placed, and the number of executors moved.
Value describe_decisions(const Snapshot& snapshot, const Decisions& decisions);

std::string_view name_of(Status status);

}  // namespace gale::scheduler
