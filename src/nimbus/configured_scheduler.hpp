#pragma once

#include <string>

#include "gale/scheduler.hpp"

namespace gale::nimbus {

inline constexpr const char* kSchedulerKey = "storm.scheduler";

/// What `storm.scheduler` says, or the default.
std::string scheduler_name(const Config& config);

/// Whether a name stands for a program of the user's: it is a path.
bool is_program(const std::string& scheduler_name);

/// The scheduler that the config names. Throws `Error` if there is none such. A program gets each
/// snapshot on its standard input, and throws `Error` if it fails, hangs or answers nonsense.
scheduler::Scheduler configured_scheduler(const Config& config);

}  // namespace gale::nimbus
