#pragma once

#include <cstdint>
#include <string>

#include "gale/basics.hpp"
#include "gale/context.hpp"
#include "gale/output.hpp"

namespace gale {

/// Why a tree failed.
struct Failure {
  enum class Cause : std::uint8_t {
    failed,         // a bolt called `fail`
    threw,          // a bolt threw
    dropped,        // a `Held` was destroyed unanswered
    timed_out,      // a task kept the tuple for longer than the message timeout
    loop_overflow,  // a cycle queued more than its hard limit
    link_lost,      // a worker or a link was lost; no fault of the tuple's
  };

  Cause cause = Cause::failed;
  /// Where it happened: 0 and empty for `link_lost`.
  TaskId task = 0;
  std::string component;
  std::string detail;
};

/// One sentence, such as "split (task 3) threw: bad input".
std::string to_string(const Failure& failure);

/// When a spout wants `next` to be called again. A `wake`, a `fail`, a timer or a posted callback
/// ends any wait early, and an `ack` ends `idle`.
class Next {
 public:
  /// At once, or after a millisecond or so if nothing was emitted.
  static constexpr Next more() { return Next(Duration::zero()); }
  static constexpr Next after(Duration delay) {
    return Next(delay > Duration::zero() ? delay : Duration(1));
  }
  /// Not until something happens. This costs no CPU.
  static constexpr Next idle() { return Next(Duration::max()); }
  /// The input has ended. After a `fail`, `next` is still called, to replay.
  static constexpr Next done() { return Next(Duration::min()); }

  constexpr Duration delay() const { return delay_; }
  constexpr bool operator==(const Next&) const = default;

 private:
  constexpr explicit Next(Duration delay) : delay_(delay) {}

  Duration delay_;
};

/// A source of tuples. Each task owns an instance and calls it from one thread, so a spout needs no
/// locks for its own state. An exception from any method ends the worker.
class Spout {
 public:
  virtual ~Spout() = default;

  /// Called once every worker is ready.
  virtual void open(Context& /*context*/) {}

  /// Emits what is at hand, usually one tuple. It should not wait for input.
  virtual Next next(SpoutOutput& out) = 0;

  /// The whole tree of `id` has been processed.
  virtual void ack(MessageId /*id*/) {}
  /// Some of the tree of `id` may not have been processed. Replaying it is up to the spout.
  virtual void fail(MessageId /*id*/, const Failure& /*why*/) {}

  virtual void activate() {}
  /// No `next` follows until `activate`; acks and fails still do.
  virtual void deactivate() {}

  /// A spout that can seek says how far it has come. If its worker dies, its successor gets a
  /// recent answer in `seek`, between `open` and the first `next`.
  virtual Positions positions() const { return {}; }
  virtual void seek(const Positions& /*positions*/) {}

  /// For clean-up. Not called if the process is killed.
  virtual void close() {}
};

}  // namespace gale
