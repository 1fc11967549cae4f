#include "scheduler/schedulers.hpp"

#include <fmt/format.h>

#include <array>

#include "base/text.hpp"

namespace gale::scheduler {

std::span<const BuiltIn> built_ins() {
  static constexpr std::array<BuiltIn, 6> kAll = {{
      {"traffic", "", schedule_traffic},
      {"storm", "DefaultScheduler", schedule_storm},
      {"even", "EvenScheduler", schedule_even},
      {"jstorm", "DefaultTopologyScheduler", schedule_jstorm},
      {"resource-aware", "ResourceAwareScheduler", schedule_resource_aware},
      {"isolation", "IsolationScheduler", schedule_isolation},
  }};
  return kAll;
}

const BuiltIn& find_built_in(std::string_view name) {
  const std::string_view java_class = name.substr(name.rfind('.') + 1);
  std::vector<std::string> names;
  for (const BuiltIn& built_in : built_ins()) {
    if (built_in.name == name || (!java_class.empty() && built_in.java_class == java_class))
      return built_in;
    names.emplace_back(built_in.name);
  }
  if (java_class == "MultitenantScheduler") {
    throw Error(
        "Gale has no multitenant scheduler; use 'resource-aware', which gives each user "
        "guaranteed CPU and memory (resource.aware.scheduler.user.pools)");
  }
  throw Error(
      fmt::format("there is no scheduler '{}'; {} (a program of your own needs a path, such "
                  "as ./{})",
                  name, suggestion(name, names), name));
}

}  // namespace gale::scheduler
