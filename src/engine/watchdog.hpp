#pragma once

#include <vector>

#include "engine/ack_sender.hpp"
#include "engine/bolt_executor.hpp"

namespace gale::engine {

/// Times the tuples that are in `execute`, from outside, since that call may never return.
///
/// It counts its own looks and reads no clock, so a process that was suspended times nothing out.
class Watchdog {
 public:
  explicit Watchdog(Host& host) : acks_(host.plan(), host.fabric().watchdog()) {}

  void watch(BoltExecutor& executor);

  /// How often to call `look`.
  Duration period() const { return period_; }
  void look();

 private:
  struct Watched {
    BoltExecutor* executor;
    std::uint64_t call = 0;
    Duration spent{};
    bool timed_out = false;
  };

  void time_out(BoltExecutor& executor, const Task& task);

  AckSender acks_;
  std::vector<Watched> watched_;
  Duration period_ = 100ms;
};

}  // namespace gale::engine
