#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "support/program.hpp"

namespace gale::test {

using Command = std::vector<std::string>;

/// `gale run -c SETTING... PROGRAM -- ARGUMENT...`
inline Command under_gale(const Command& program, const std::vector<std::string>& settings = {}) {
  Command command = {built("bin/gale"), "run"};
  for (const std::string& setting : settings) command.insert(command.end(), {"-c", setting});
  command.insert(command.end(), {program.front(), "--"});
  command.insert(command.end(), program.begin() + 1, program.end());
  return command;
}

inline Command word_count(const std::string& file) { return {built("bin/word-count"), file}; }

inline Command scenario(const std::string& name, const std::string& argument = "") {
  return {built("tests/bin/scenarios"), name, argument};
}

/// Each such test runs its program alone, and under `gale run`.
struct BothWays : ::testing::TestWithParam<bool> {
  static Command command(const Command& program) {
    return GetParam() ? under_gale(program) : program;
  }
  static std::string name(const ::testing::TestParamInfo<bool>& way) {
    return way.param ? "UnderGale" : "Alone";
  }

  TempDir dir;
};

}  // namespace gale::test
