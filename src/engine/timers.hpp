#pragma once

#include <functional>
#include <map>
#include <optional>
#include <unordered_map>
#include <utility>

#include "base/clock.hpp"
#include "engine/mailbox.hpp"

namespace gale::engine {

/// One executor's timers. Those due at the same time run in the order of their making.
class Timers {
 public:
  TimerId add(TimePoint due, std::optional<Duration> period, Mailbox::Letter letter);
  /// Does nothing for one that has run out.
  void cancel(TimerId timer);
  void clear();

  TimePoint next_due() const { return queue_.empty() ? kNever : queue_.begin()->first.first; }

  /// Runs what is due at `now`, but nothing that those callbacks add.
  void run_due(TimePoint now, const std::function<void(Mailbox::Letter&)>& run);

 private:
  struct Timer {
    std::optional<Duration> period;
    Mailbox::Letter letter;
  };

  std::map<std::pair<TimePoint, TimerId>, Timer> queue_;
  std::unordered_map<TimerId, TimePoint> due_;
  std::uint64_t last_id_ = 0;
};

}  // namespace gale::engine
