#pragma once

#include "gale/context.hpp"
#include "gale/output.hpp"
#include "gale/tuple.hpp"

namespace gale {

/// One processing step. Each task owns an instance and calls it from one thread, so a bolt needs no
/// locks for its own state.
class Bolt {
 public:
  virtual ~Bolt() = default;

  /// An exception here ends the worker.
  virtual void open(Context& /*context*/) {}

  /// Handles `in`. Returning acks it, unless it was held; a throw fails it, and the bolt lives on.
  virtual void execute(const Tuple& in, Output& out) = 0;

  /// Called at the component's tick period, if it has one.
  virtual void tick(Output& /*out*/) {}

  /// The topology is draining: answer what is held. It may be called many times.
  virtual void flush(Output& /*out*/) {}

  /// Every spout's input has ended, and all that upstream bolts emitted from their own `finish`
  /// has arrived. For totals; not called after Ctrl-C or an error. An exception fails the job.
  virtual void finish(Output& /*out*/) {}

  /// For clean-up. Not called if the process is killed.
  virtual void close() {}
};

}  // namespace gale
