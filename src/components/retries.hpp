#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>

#include "base/clock.hpp"
#include "gale/spout.hpp"

namespace gale::components {

/// What a built-in spout does about failed tuples. None is ever dropped silently.
///
/// A tuple is replayed with back-off. At the limit it goes to the dead-letter stream, if that has
/// a subscriber; else a bounded job stops, and an endless one keeps trying and says so. A lost link
/// is no fault of the tuple's, and counts towards nothing.
class Retries {
 public:
  /// `describe` names a tuple for messages, as in "line 7 of 'a.txt'".
  Retries(Context& context, std::function<std::string(MessageId)> describe);

  struct Replay {
    MessageId id;
    /// Set if it is to go to the dead-letter stream.
    std::optional<std::string> dead_reason;
  };

  void on_ack(MessageId id) {
    if (!failing_.empty()) failing_.erase(id);
  }
  void on_fail(MessageId id, const Failure& why);

  std::optional<Replay> take_due();
  /// The wait for the next replay; nothing if there is none.
  std::optional<Duration> wait() const;
  bool is_waiting() const { return !due_.empty(); }
  /// While so much is failing, new input would only add to it.
  bool is_swamped() const { return failing_.size() >= kMaxFailing; }

 private:
  static constexpr std::size_t kMaxFailing = 100'000;

  struct Failing {
    std::int64_t failures = 0;
    std::optional<std::string> dead_reason;
  };

  /// Returns whether to try again.
  bool at_limit(MessageId id, Failing& failing, const Failure& why);

  Context& context_;
  std::function<std::string(MessageId)> describe_;
  std::int64_t limit_;
  Duration first_delay_;
  std::unordered_map<MessageId, Failing> failing_;
  std::multimap<TimePoint, MessageId> due_;
  TimePoint next_warning_;
  bool gave_up_ = false;
};

}  // namespace gale::components
