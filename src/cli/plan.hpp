#pragma once

#include <string>
#include <vector>

#include "cli/inputs.hpp"

namespace gale::cli {

struct PlanOptions {
  SettingOptions settings;
  /// A snapshot's path or, with `supervisors`, a topology's command.
  std::vector<std::string> source;
  int supervisors = 0;
  int slots = 0;  // of each supervisor that is made up; 0: four, or as many as the largest has

  bool json = false;
  bool compare = false;
  bool explain = false;
  bool rebalance = false;
  std::vector<std::string> lose;
  int add = 0;
};

/// `gale plan`: what a scheduler would do, with no cluster. Returns the exit status.
int plan(const PlanOptions& options);

}  // namespace gale::cli
