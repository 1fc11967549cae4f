#pragma once

// What the commands read.

#include <string>
#include <vector>

#include "gale/scheduler.hpp"
#include "model/topology.hpp"

namespace gale::cli {

/// The options that set keys.
struct SettingOptions {
  std::vector<std::string> pairs;  // each key=value
  std::string scheduler;

  Config parse() const;
};

/// Runs a topology's executable, which then only says what it would run. Throws `Error` if it
/// ends without having done so.
model::TopologySpec describe(const std::vector<std::string>& command);

/// `-` is standard input. An error names the file and the field.
scheduler::Snapshot load_snapshot(const std::string& path, const Config& overrides = {});

}  // namespace gale::cli
