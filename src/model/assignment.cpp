#include <fmt/format.h>

#include "gale/placement.hpp"

namespace gale::placement {

std::string to_string(Executor executor) {
  if (executor.size() == 1) return std::to_string(executor.first);
  return fmt::format("{}-{}", executor.first, executor.last);
}

std::string to_string(const Slot& slot) { return fmt::format("{}:{}", slot.supervisor, slot.port); }

}  // namespace gale::placement
