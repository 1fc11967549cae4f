#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "engine/emitter.hpp"
#include "engine/host.hpp"
#include "engine/mailbox.hpp"
#include "engine/pace.hpp"
#include "engine/task.hpp"
#include "engine/timers.hpp"

namespace gale::engine {

/// One thread's worth of a component: its tasks, and the loop that calls them.
///
/// `run` is `open`, then `turn` again and again, then `close`. A test may make those calls itself,
/// with its own clock. Other threads use only what is marked as safe for them.
class Executor {
 public:
  struct Status {
    bool ready = false;
    bool started = false;
    bool exhausted = false;
    std::uint64_t round = 0;
    bool quiet = false;
    bool closed = false;

    bool operator==(const Status&) const = default;
  };

  static std::unique_ptr<Executor> make(Host& host, std::size_t index);

  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor();

  void run();
  void open();
  /// Does a bounded amount of work. Returns when to call again if the bell is not rung.
  TimePoint turn();
  void close();

  // Safe from any thread.
  virtual void direct(const model::Orders& /*orders*/) {}
  /// Tuples or acks may have been lost between workers.
  virtual void on_loss(const std::string& /*reason*/) {}
  void request_stop();
  Status status() const;
  model::ExecutorStats stats() const;
  bool is_blocked() const { return blocked_.load(std::memory_order_relaxed); }
  Host& host() const { return host_; }
  const Plan::Component& component() const { return component_; }
  model::Executor range() const { return range_; }
  const std::shared_ptr<Mailbox>& mailbox() const { return mailbox_; }
  Task& task(std::size_t offset) const { return *tasks_[offset]; }
  /// The executor whose turn the calling thread is in, or null.
  static Executor* running();
  bool is_own_thread() const { return running() == this; }
  void require_own_thread(std::string_view action) const;

  // For tasks.
  Emitter& emitter() { return emitter_; }
  Timers& timers() { return timers_; }
  /// The general path of an emit.
  virtual void emit(Task& task, const Emission& emission, const detail::Anchoring& anchoring) = 0;
  /// Runs `wait` with the clock of timeouts stopped.
  void while_blocked(const std::function<void()>& wait);

 protected:
  Executor(Host& host, std::size_t index);

  /// What `work` got done.
  struct Work {
    std::size_t records = 0;  // read from lanes
    bool called = false;      // any code of the user's
    TimePoint next = kNever;  // when there is more to do, input aside
  };

  virtual void start() = 0;
  virtual Work work(TimePoint now) = 0;
  virtual void run_callback(Task& task, Callback& callback) = 0;
  virtual void close_task(Task& task) = 0;
  /// Called now and then while an emit waits. Returns when to call again.
  virtual TimePoint tend_while_blocked() { return kNever; }
  /// Called soon after there was work: time to show other threads what they cannot read.
  virtual void publish_tasks() {}

  /// Blocks until `ready`. Throws `Cancelled` if the executor is told to stop.
  void wait_until(const std::function<bool()>& ready);
  /// Counts an emit, logs it if asked to, and returns whether a test's tap took it.
  bool observe(Task& task, const Emission& emission, const detail::Anchoring& anchoring,
               std::span<const Parent> parents);
  /// For the exception being handled: the worker cannot go on.
  [[noreturn]] void give_up(const Task& task, std::string_view call, bool transient = true);
  void close_reporting(const Task& task, auto& component) {
    try {
      component.close();
    } catch (...) {
      report_fault(task, "close", false);
    }
  }
  void update_status(const std::function<void(Status&)>& change);
  Duration blocked_time() const { return Duration(blocked_nanos_.value()); }

  Fabric::Station& station_;
  std::vector<std::unique_ptr<Task>> tasks_;
  Pace pace_;
  std::atomic<bool> ledger_full_{false};

 private:
  class OwnThread;

  void report_fault(const Task& task, std::string_view call, bool transient);
  void run_letter(Mailbox::Letter& letter);
  void publish();

  Host& host_;
  const Plan::Component& component_;
  model::Executor range_;
  std::shared_ptr<Mailbox> mailbox_;
  // Those of a turn that is cancelled must last until `close`: they may own held tuples.
  std::vector<Mailbox::Letter> letters_;
  Emitter emitter_;
  Timers timers_;
  TimePoint publish_due_ = kNever;

  std::atomic<bool> stopping_{false};
  std::atomic<bool> blocked_{false};
  Counter blocked_nanos_;
  std::atomic<Duration> cpu_time_{};
  mutable std::mutex status_mutex_;
  Status status_;
};

}  // namespace gale::engine
