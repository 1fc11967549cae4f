// bench-schedulers NAME < SNAPSHOT: the least seconds that the scheduler takes, without the JSON.

#include <unistd.h>

#include <iostream>

#include "base/clock.hpp"
#include "base/fd.hpp"
#include "scheduler/plan_format.hpp"
#include "scheduler/schedulers.hpp"

int main(int argc, char** argv) {
  using namespace gale;
  if (argc != 2) return 2;
  const auto snapshot =
      scheduler::read_snapshot(read_all(STDIN_FILENO, scheduler::kMaxPlanBytes, "the snapshot"));
  const auto schedule = scheduler::find_built_in(argv[1]).schedule;

  Duration least = Duration::max();
  for (const TimePoint end = steady_now() + 1s; steady_now() < end;) {
    const TimePoint start = steady_now();
    const scheduler::Decisions decisions = schedule(snapshot);
    least = std::min(least, steady_now() - start);
    for (const auto& [id, decision] : decisions) {
      if (decision.status != scheduler::Status::scheduled) return 1;
    }
  }
  std::cout << to_seconds(least) << '\n';
}
