#include "cli/describe.hpp"

#include <fmt/format.h>

#include "base/process.hpp"
#include "model/json.hpp"

namespace gale::cli {

model::TopologySpec describe(const std::vector<std::string>& command) {
  auto [from_child, to_parent] = make_pipe();
  ChildProcess child({command, to_parent.get(), model::kDescribeVariable});
  to_parent = {};
  const std::string text =
      read_all(from_child.get(), model::kMaxMessageBytes, "the topology's description");
  const ChildProcess::Exit exit = child.wait();
  if (!text.empty()) return model::from_json<model::Description>(text).topology;
  throw Error(fmt::format("'{}' {} before it called gale::run()", command.front(),
                          to_string(model::WorkerExit{exit.status, exit.signal})));
}

}  // namespace gale::cli
