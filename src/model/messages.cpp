#include "model/messages.hpp"

#include <fmt/format.h>

#include <cstring>

namespace gale::model {

std::string to_string(const WorkerExit& exit) {
  if (!exit.error.empty()) return fmt::format("did not start: {}", exit.error);
  if (exit.signal == 0) return fmt::format("exited with status {}", exit.status);
  const char* const name = ::sigdescr_np(exit.signal);
  return fmt::format("was killed by signal {} ({})", exit.signal, name != nullptr ? name : "?");
}

}  // namespace gale::model
