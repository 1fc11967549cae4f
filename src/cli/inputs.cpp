#include "cli/inputs.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "base/process.hpp"
#include "base/text.hpp"
#include "components/input_files.hpp"
#include "model/json.hpp"
#include "nimbus/configured_scheduler.hpp"
#include "scheduler/plan_format.hpp"

namespace gale::cli {

Config SettingOptions::parse() const {
  Config config;
  for (const std::string& pair : pairs) {
    const std::size_t equals = pair.find('=');
    if (equals == std::string::npos || equals == 0)
      throw Error(fmt::format("-c takes key=value, not '{}'", pair));
    config.set(pair.substr(0, equals), model::value_from_argument(pair.substr(equals + 1)));
  }
  if (!scheduler.empty()) config.set(nimbus::kSchedulerKey, scheduler);
  return config;
}

model::TopologySpec describe(const std::vector<std::string>& command) {
  auto [from_child, to_parent] = make_pipe();
  ChildProcess child({command, to_parent.get(), model::kDescribeVariable});
  to_parent = {};
  const std::string text =
      read_all(from_child.get(), model::kMaxMessageBytes, "the topology's description");
  const ChildProcess::Exit exit = child.wait();
  if (!text.empty()) return model::from_json<model::Description>(text).topology;
  throw Error(fmt::format("'{}' {} before it called gale::run()", command.front(),
                          describe_exit(exit.status, exit.signal)));
}

scheduler::Snapshot load_snapshot(const std::string& path, const Config& overrides) {
  const std::string name = components::title_of_input(path);
  const Fd file = path == "-" ? Fd() : Fd::open(path, O_RDONLY);
  const std::string text =
      read_all(file ? file.get() : STDIN_FILENO, scheduler::kMaxPlanBytes, name);
  if (text.starts_with("\x7f"
                       "ELF")) {
    throw Error(fmt::format(
        "{} is a program, not a snapshot; to plan its topology, add --supervisors", name));
  }
  try {
    return scheduler::read_snapshot(text, overrides);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", name, error.what()));
  }
}

}  // namespace gale::cli
