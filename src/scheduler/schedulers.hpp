#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "gale/scheduler.hpp"

/// Each built-in scheduler needs a snapshot that `read_snapshot` would accept. It throws `Error`
/// only if a setting that it cannot do without is missing.
namespace gale::scheduler {

/// Gale's own: the least traffic between hosts and workers at an even load.
Decisions schedule_traffic(const Snapshot& snapshot);
/// Storm's DefaultScheduler.
Decisions schedule_storm(const Snapshot& snapshot);
/// Storm's EvenScheduler.
Decisions schedule_even(const Snapshot& snapshot);
/// Storm's IsolationScheduler.
Decisions schedule_isolation(const Snapshot& snapshot);
/// Storm's ResourceAwareScheduler.
Decisions schedule_resource_aware(const Snapshot& snapshot);
/// JStorm's default scheduler.
Decisions schedule_jstorm(const Snapshot& snapshot);

struct BuiltIn {
  std::string_view name;
  std::string_view java_class;  // without its package
  Decisions (*schedule)(const Snapshot&);
};

/// The default comes first.
std::span<const BuiltIn> built_ins();
/// By its name, or by that of its class in Storm or JStorm. Throws `Error` for any other.
const BuiltIn& find_built_in(std::string_view name);

/// Checks a scheduler's answer, and completes its statuses and reasons. Throws `Error` if a slot
/// does not exist or has two topologies, or if an executor is unknown or placed twice.
Decisions checked(const Snapshot& snapshot, Decisions decisions);

}  // namespace gale::scheduler
