#include "nimbus/configured_scheduler.hpp"

#include <fmt/format.h>

#include "base/process.hpp"
#include "model/settings.hpp"
#include "scheduler/plan_format.hpp"
#include "scheduler/schedulers.hpp"

namespace gale::nimbus {

std::string scheduler_name(const Config& config) {
  return config.get(kSchedulerKey, std::string(scheduler::built_ins().front().name));
}

bool is_program(const std::string& scheduler_name) {
  return scheduler_name.find('/') != std::string::npos;
}

scheduler::Scheduler configured_scheduler(const Config& config) {
  const std::string name = scheduler_name(config);
  if (!is_program(name)) return scheduler::find_built_in(name).schedule;

  return [name, time = model::settings_of(config).scheduler_timeout](
             const scheduler::Snapshot& snapshot) {
    const std::string answer =
        filter_through({name}, write_snapshot(snapshot), time, scheduler::kMaxPlanBytes);
    try {
      return checked(snapshot, scheduler::read_decisions(answer));
    } catch (const Error& error) {
      throw Error(fmt::format("'{}' gave an invalid answer: {}", name, error.what()));
    }
  };
}

}  // namespace gale::nimbus
