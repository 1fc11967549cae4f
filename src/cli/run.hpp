#pragma once

#include <string>
#include <vector>

#include "cli/inputs.hpp"

namespace gale::cli {

struct RunOptions {
  SettingOptions settings;
  /// Where to write a snapshot with what the run has measured, and where to read one from.
  std::string save;
  std::string measured;
  std::vector<std::string> command;
};

/// `gale run`: one topology under a nimbus and a supervisor of its own. Returns the exit status.
int run(const RunOptions& options);

}  // namespace gale::cli
