#include "engine/watchdog.hpp"

#include "base/text.hpp"

namespace gale::engine {

void Watchdog::watch(BoltExecutor& executor) {
  watched_.push_back({&executor});
  period_ = std::min(period_, executor.component().settings.message_timeout / 10);
}

void Watchdog::look() {
  for (Watched& watched : watched_) {
    BoltExecutor& executor = *watched.executor;
    const BoltExecutor::Call call = executor.current_call();
    if (call.task == nullptr) continue;

    if (call.number != watched.call) {
      watched = {&executor, call.number};
    } else if (!executor.is_blocked()) {
      watched.spent += period_;
    }
    const model::Settings& settings = executor.component().settings;
    if (settings.timeouts_enabled && watched.spent >= settings.message_timeout &&
        !std::exchange(watched.timed_out, true)) {
      time_out(executor, *call.task);
    }
  }
}

void Watchdog::time_out(BoltExecutor& executor, const Task& task) {
  const Failure failure = task.failure(
      Failure::Cause::timed_out,
      "in execute for over " + format_duration(executor.component().settings.message_timeout));
  task.log().warn(failure.detail);
  for (const std::uint64_t root : executor.current_roots()) acks_.fail(root, failure);
}

}  // namespace gale::engine
