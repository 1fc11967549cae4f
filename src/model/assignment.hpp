#pragma once

#include <compare>
#include <map>
#include <string>
#include <vector>

#include "model/tasks.hpp"

namespace gale::model {

/// The place of one worker. The port is its name there; a worker listens where it can.
struct Slot {
  std::string supervisor;
  int port = 0;

  auto operator<=>(const Slot&) const = default;
};

/// "local:6700".
inline std::string to_string(const Slot& slot) {
  return slot.supervisor + ":" + std::to_string(slot.port);
}

/// A topology's workers, each with its executors in task order. A worker's position in this
/// order is its *index*.
using Assignment = std::map<Slot, std::vector<Executor>>;

struct SupervisorInfo {
  std::string id;
  std::string host;
  std::vector<int> ports;
};

}  // namespace gale::model
