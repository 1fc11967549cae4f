// The command line, and nothing else: CLI11 is too slow to compile in more than one file.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <string_view>

#include "base/log.hpp"
#include "cli/run.hpp"

namespace {

constexpr int kUsageError = 2;

int dispatch(int argc, char** argv) {
  CLI::App app("Gale runs stream-processing topologies.", "gale");
  app.set_version_flag("--version", "gale " GALE_VERSION);
  app.require_subcommand(1);

  gale::cli::RunOptions run;
  CLI::App& run_command = *app.add_subcommand(
      "run", "Run a topology on worker processes of this machine, until it ends or Ctrl-C");
  run_command
      .add_option("-c", run.settings, "Override a setting; the value is JSON, or else a string")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  run_command
      .add_option("command", run.command, "The topology's executable, then -- and its arguments")
      ->type_name("")
      ->required();

  // What follows `--` is the topology's. CLI11 would hand it to the parent command.
  char** const end = argv + argc;
  char** const dashes = std::find(argv, end, std::string_view("--"));
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsageError;
  }
  if (dashes != end) run.command.insert(run.command.end(), dashes + 1, end);
  return gale::cli::run(run);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return dispatch(argc, argv);
  } catch (...) {
    gale::log::current_error();
    return 1;
  }
}
