// The command line, and nothing else: CLI11 is too slow to compile in more than one file.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <string_view>

#include "base/log.hpp"
#include "cli/plan.hpp"
#include "cli/run.hpp"
#include "scheduler/plan_format.hpp"

namespace gale::cli {
namespace {

constexpr int kUsageError = 2;
constexpr int kMostSlotsEach = 1000;

void add_setting_options(CLI::App& command, SettingOptions& settings) {
  command
      .add_option("-c", settings.pairs, "Override a setting; the value is JSON, or else a string")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  command
      .add_option("--scheduler", settings.scheduler,
                  "traffic (the default), storm, even, jstorm, resource-aware, isolation, or a "
                  "program's path")
      ->type_name("NAME");
}

const CLI::App& add_run(CLI::App& app, RunOptions& options) {
  CLI::App& command = *app.add_subcommand(
      "run", "Run a topology on worker processes of this machine, until it ends or Ctrl-C");
  add_setting_options(command, options.settings);
  command
      .add_option("--save", options.save,
                  "At the end, write a snapshot with the measured loads and rates")
      ->type_name("FILE");
  command
      .add_option("--measured", options.measured, "Place by the loads and rates of such a snapshot")
      ->type_name("FILE");
  command
      .add_option("command", options.command,
                  "The topology's executable, then -- and its arguments")
      ->type_name("")
      ->required();
  return command;
}

void add_plan(CLI::App& app, PlanOptions& options) {
  CLI::App& command =
      *app.add_subcommand("plan", "Show where a scheduler would put executors; needs no cluster");
  add_setting_options(command, options.settings);
  const CLI::Range supervisors(1, scheduler::kMaxSupervisors);
  command
      .add_option("--supervisors", options.supervisors,
                  "Plan a topology's executable on so many hosts")
      ->check(supervisors);
  command.add_option("--slots", options.slots, "Slots of each host that is made up; 4 by default")
      ->check(CLI::Range(1, kMostSlotsEach));
  command.add_flag("--compare", options.compare, "Set the schedulers side by side");
  command.add_flag("--explain", options.explain,
                   "Say why each executor is where it is, or nowhere");
  command.add_option("--lose", options.lose, "Show what moves if this host is lost")
      ->type_name("HOST")
      ->allow_extra_args(false);
  command.add_option("--add", options.add, "Show what moves if so many hosts are added")
      ->check(supervisors);
  command.add_flag("--rebalance", options.rebalance,
                   "Show what moves if running topologies are rebalanced");
  command.add_flag("--json", options.json, "Print JSON");
  command
      .add_option("source", options.source,
                  "A snapshot (- is standard input), or an executable, then -- and its arguments")
      ->type_name("")
      ->required();
}

int dispatch(int argc, char** argv) {
  CLI::App app("Gale runs stream-processing topologies.", "gale");
  app.set_version_flag("--version", "gale " GALE_VERSION);
  app.require_subcommand(1);
  RunOptions run_options;
  PlanOptions plan_options;
  const CLI::App& run_command = add_run(app, run_options);
  add_plan(app, plan_options);

  // What follows `--` is the topology's. CLI11 would hand it to the parent command.
  char** const end = argv + argc;
  char** const dashes = std::find(argv, end, std::string_view("--"));
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsageError;
  }
  std::vector<std::string>& words =
      run_command.parsed() ? run_options.command : plan_options.source;
  if (dashes != end) words.insert(words.end(), dashes + 1, end);
  return run_command.parsed() ? run(run_options) : plan(plan_options);
}

}  // namespace
}  // namespace gale::cli

int main(int argc, char** argv) {
  try {
    return gale::cli::dispatch(argc, argv);
  } catch (...) {
    gale::log::current_error();
    return 1;
  }
}
