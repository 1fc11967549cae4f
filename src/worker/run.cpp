#include <cstdlib>

#include "base/log.hpp"
#include "model/json.hpp"
#include "worker/roles.hpp"

namespace gale {
namespace {

/// The variable is removed, so that no process which a task starts takes the role as well.
Fd take_descriptor(const char* variable) {
  const char* const number = std::getenv(variable);
  if (number == nullptr) return {};
  Fd fd(std::stoi(number));
  ::unsetenv(variable);
  return fd;
}

}  // namespace

int run(const Topology& topology) {
  const model::Blueprint& blueprint = topology.blueprint();
  try {
    if (const Fd client = take_descriptor(model::kDescribeVariable)) {
      write_all(client.get(), to_json(model::Description{blueprint.spec}), "gale");
      return 0;
    }
    if (Fd supervisor = take_descriptor(model::kWorkerVariable)) {
      return worker::serve_supervisor(blueprint, std::move(supervisor));
    }
    return worker::run_alone(blueprint);
  } catch (...) {
    log::current_error();
    return 1;
  }
}

}  // namespace gale
