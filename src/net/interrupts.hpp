#pragma once

#include <csignal>
#include <functional>
#include <utility>

#include "base/log.hpp"
#include "net/event_loop.hpp"

namespace gale::net {

/// Ctrl-C and SIGTERM for a foreground job: the first asks it to drain, any later one to stop at
/// once. Both handlers get the exit status that a shell would report for the signal.
class Interrupts {
 public:
  Interrupts(EventLoop& loop, std::function<void(int)> drain, std::function<void(int)> stop)
      : signals_(
            loop, {SIGINT, SIGTERM},
            [drain = std::move(drain), stop = std::move(stop), seen = false](int signal) mutable {
              if (std::exchange(seen, true)) return stop(128 + signal);
              log::info("draining; interrupt again to stop at once");
              drain(128 + signal);
            }) {}

 private:
  Signals signals_;
};

}  // namespace gale::net
