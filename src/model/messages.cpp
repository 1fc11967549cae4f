#include "model/messages.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace gale::model {

std::string to_string(const WorkerExit& exit) {
  if (!exit.error.empty()) return fmt::format("did not start: {}", exit.error);
  return describe_exit(exit.status, exit.signal);
}

}  // namespace gale::model
