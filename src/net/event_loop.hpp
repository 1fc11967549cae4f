#pragma once

#include <functional>
#include <initializer_list>
#include <memory>

#include "gale/basics.hpp"

namespace gale::net {

/// Runs handlers one at a time, on the thread that calls `run`.
///
/// Every object made from a loop belongs to that thread and must be destroyed before the loop.
/// Destroying it cancels its handlers, and a handler may destroy its own object.
class EventLoop {
 public:
  EventLoop();
  ~EventLoop();
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;

  /// Returns after `stop`. An exception from a handler passes through.
  void run();
  /// Safe from any thread.
  void stop();
  /// Safe from any thread.
  void post(std::function<void()> handler);

  struct Impl;
  Impl& impl() { return *impl_; }

 private:
  std::unique_ptr<Impl> impl_;
};

class Timer {
 public:
  Timer(EventLoop& loop, std::function<void()> on_due);

  /// Replaces any earlier deadline; `kNever` cancels.
  void set(TimePoint deadline);

 private:
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

/// Catches signals for as long as it lives.
class Signals {
 public:
  Signals(EventLoop& loop, std::initializer_list<int> numbers, std::function<void(int)> on_signal);

 private:
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

/// Tells, once, that a descriptor can be read. It watches a duplicate of `fd`.
class ReadableWatch {
 public:
  ReadableWatch(EventLoop& loop, int fd, std::function<void()> on_readable);

 private:
  struct Impl;
  std::shared_ptr<Impl> impl_;
};

}  // namespace gale::net
