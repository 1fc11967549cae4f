#pragma once

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "gale/context.hpp"
#include "gale/detail/port.hpp"
#include "gale/spout.hpp"
#include "model/stats.hpp"

namespace gale::engine {

class Executor;

/// What the engine keeps for one spout or bolt: its context, its streams and its counts.
class Task final : public Context, public detail::Port {
 public:
  Task(Executor& executor, TaskId id);

  /// Needs the executor's emitter to be connected.
  void open_outlets();
  /// Of the default stream, be it declared or not.
  detail::Address address() { return {this, default_outlet_, 0}; }
  detail::Outlet& outlet(std::string_view stream);
  /// Throws `Error` if `outlet` is that of an undeclared default stream.
  const detail::Schema& schema_of(const detail::Outlet& outlet) const;

  Executor& executor() const { return executor_; }
  std::string title() const;
  Failure failure(Failure::Cause cause, std::string_view detail) const;

  /// Counts and logs an exception that the component survives.
  void report_error(std::string_view message);
  void publish(Positions positions);
  /// Safe from any thread.
  model::TaskStats stats() const;

  const Config& config() const override;
  const std::string& component() const override;
  TaskId task_id() const override { return id_; }
  int task_index() const override;
  int task_count() const override;
  std::vector<TaskId> tasks_of(std::string_view component) const override;
  bool subscribed(std::string_view stream) const override;
  bool bounded() const override;
  FileLocation locate(const File& file) const override;
  const Logger& log() const override { return logger_; }
  TimePoint now() const override;
  Counter& counter(std::string_view name) override;
  Gauge& gauge(std::string_view name) override;
  Histogram& histogram(std::string_view name) override;
  TimerId after(Duration delay, Callback callback) override;
  TimerId every(Duration period, Callback callback) override;
  void cancel(TimerId timer) override;
  void post(Callback callback) override;
  void wake() override;
  void blocking(const std::function<void()>& wait) override;
  void stop_job(std::string_view reason) override;

  Counter executed;
  Counter acked;
  Counter failed;
  Counter dropped;

 private:
  template <class Metric>
  using Metrics = std::map<std::string, Metric, std::less<>>;

  template <class Metric>
  Metric& find_or_add(Metrics<Metric>& metrics, std::string_view name);
  std::size_t stream_index(std::string_view stream) const;
  model::Executor siblings() const;

  Executor& executor_;
  TaskId id_;
  Logger logger_;
  std::vector<detail::Outlet> outlets_;  // by stream, then one for an undeclared default
  detail::Outlet* default_outlet_ = nullptr;
  std::atomic<bool> wake_posted_{false};

  TimePoint error_window_end_;
  int errors_in_window_ = 0;

  mutable std::mutex mutex_;
  std::uint64_t errors_ = 0;
  std::string last_error_;
  Positions positions_;
  Metrics<Counter> counters_;
  Metrics<Gauge> gauges_;
  Metrics<Histogram> histograms_;
};

}  // namespace gale::engine
