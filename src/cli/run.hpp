#pragma once

#include <string>
#include <vector>

namespace gale::cli {

struct RunOptions {
  std::vector<std::string> settings;  // each key=value
  std::vector<std::string> command;
};

/// `gale run`: one topology under a nimbus and a supervisor of its own. Returns the exit status.
int run(const RunOptions& options);

}  // namespace gale::cli
