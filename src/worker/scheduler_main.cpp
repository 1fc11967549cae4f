// The other role that a user's executable can have.

#include <unistd.h>

#include "base/fd.hpp"
#include "base/log.hpp"
#include "scheduler/plan_format.hpp"
#include "scheduler/schedulers.hpp"

namespace gale {

int scheduler_main(const scheduler::Scheduler& schedule) {
  try {
    const scheduler::Snapshot snapshot =
        scheduler::read_snapshot(read_all(STDIN_FILENO, scheduler::kMaxPlanBytes, "the snapshot"));
    const Value answer = describe_decisions(snapshot, checked(snapshot, schedule(snapshot)));
    write_all(STDOUT_FILENO, to_string(answer) + "\n", "standard output");
    return 0;
  } catch (...) {
    log::current_error();
    return 1;
  }
}

}  // namespace gale
