#include "engine/timers.hpp"

namespace gale::engine {

TimerId Timers::add(TimePoint due, std::optional<Duration> period, Mailbox::Letter letter) {
  const TimerId id{++last_id_};
  queue_.emplace(std::pair(due, id), Timer{period, std::move(letter)});
  due_[id] = due;
  return id;
}

void Timers::cancel(TimerId timer) {
  if (const auto due = due_.extract(timer)) queue_.erase({due.mapped(), timer});
}

void Timers::clear() {
  due_.clear();
  queue_.clear();
}

void Timers::run_due(TimePoint now, const std::function<void(Mailbox::Letter&)>& run) {
  const TimerId newest{last_id_};
  while (next_due() <= now && queue_.begin()->first.second <= newest) {
    auto node = queue_.extract(queue_.begin());
    auto& [due, id] = node.key();
    run(node.mapped().letter);

    const std::optional<Duration> period = node.mapped().period;
    if (!period || !due_.contains(id)) {
      due_.erase(id);
      continue;
    }
    // Periods that were missed are skipped, not made up in a burst.
    due = later(now - ((now - due) % *period), *period);
    due_[id] = due;
    queue_.insert(std::move(node));
  }
}

}  // namespace gale::engine
