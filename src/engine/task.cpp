#include "engine/task.hpp"

#include <fmt/format.h>

#include <numeric>

#include "base/log.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "engine/executor.hpp"

namespace gale {

void Logger::info(std::string_view message) const {
  log::info(fmt::format("{}: {}", name_, message));
}
void Logger::warn(std::string_view message) const {
  log::warn(fmt::format("{}: {}", name_, message));
}
void Logger::error(std::string_view message) const {
  log::error(fmt::format("{}: {}", name_, message));
}

namespace engine {
namespace {

// A bolt that throws on every tuple must not flood the log.
constexpr int kErrorsPerWindow = 5;
constexpr Duration kErrorWindow = 10s;
constexpr std::size_t kMaxErrorBytes = 1000;
// Names that are made from data would otherwise grow without end.
constexpr std::size_t kMaxMetricsOfAKind = 1000;

}  // namespace

Task::Task(Executor& executor, TaskId id)
    : executor_(executor), id_(id), logger_(model::task_title(executor.component().spec->id, id)) {
  seed = random_u64();
  offset = static_cast<std::uint16_t>(id - executor.range().first);
}

void Task::open_outlets() {
  const model::Component& spec = *executor_.component().spec;
  for (std::size_t stream = 0; stream < spec.streams.size(); ++stream) {
    outlets_.push_back(executor_.emitter().outlet(stream));
  }
  outlets_.push_back({.stream = static_cast<std::uint32_t>(spec.streams.size())});
  default_outlet_ =
      spec.find_stream(kDefaultStream) != nullptr ? &outlet(kDefaultStream) : &outlets_.back();
}

std::size_t Task::stream_index(std::string_view stream) const {
  const model::Component& spec = *executor_.component().spec;
  if (const model::Stream* found = spec.find_stream(stream)) return found - spec.streams.data();
  throw Error(fmt::format("'{}' declares no stream '{}'; {}", spec.id, stream,
                          stream == kDefaultStream ? "declare its fields with emits()"
                                                   : suggestion(stream, spec.stream_ids())));
}

detail::Outlet& Task::outlet(std::string_view stream) { return outlets_[stream_index(stream)]; }

const detail::Schema& Task::schema_of(const detail::Outlet& outlet) const {
  const auto& schemas = executor_.component().schemas;
  return schemas[outlet.stream < schemas.size() ? outlet.stream : stream_index(kDefaultStream)];
}

std::string Task::title() const { return model::task_title(component(), id_); }

Failure Task::failure(Failure::Cause cause, std::string_view detail) const {
  return {cause, id_, component(), std::string(detail)};
}

void Task::report_error(std::string_view message) {
  const std::string text = abridged(message, kMaxErrorBytes);
  {
    const std::scoped_lock lock(mutex_);
    ++errors_;
    last_error_ = text;
  }
  if (const TimePoint time = now(); time >= error_window_end_) {
    error_window_end_ = time + kErrorWindow;
    errors_in_window_ = 0;
  }
  if (errors_in_window_ == kErrorsPerWindow) return;
  const bool is_last = ++errors_in_window_ == kErrorsPerWindow;
  logger_.error(is_last ? text + " (more errors are only counted for a while)" : text);
}

void Task::publish(Positions positions) {
  const std::scoped_lock lock(mutex_);
  positions_ = std::move(positions);
}

model::TaskStats Task::stats() const {
  const std::scoped_lock lock(mutex_);
  model::TaskStats stats{.task = id_,
                         .executed = executed.value(),
                         .emitted = emitted.value(),
                         .untracked = untracked.value(),
                         .acked = acked.value(),
                         .failed = failed.value(),
                         .dropped = dropped.value(),
                         .errors = errors_,
                         .last_error = last_error_,
                         .positions = positions_};
  for (const auto& [name, counter] : counters_) stats.counters[name] = counter.value();
  for (const auto& [name, gauge] : gauges_) stats.gauges[name] = gauge.value();
  for (const auto& [name, histogram] : histograms_) {
    stats.histograms[name] = {histogram.count(), histogram.quantile(0.5), histogram.quantile(0.99),
                              histogram.quantile(1)};
  }
  return stats;
}

const Config& Task::config() const { return executor_.component().config; }

const std::string& Task::component() const { return executor_.component().spec->id; }

model::Executor Task::siblings() const {
  const model::TaskTable& tasks = executor_.host().plan().tasks();
  return tasks.tasks_of(tasks.component_of(id_));
}

int Task::task_index() const { return id_ - siblings().first; }

int Task::task_count() const { return siblings().size(); }

std::vector<TaskId> Task::tasks_of(std::string_view component) const {
  const Plan& plan = executor_.host().plan();
  const auto index = plan.topology().index_of(component);
  if (!index) {
    throw Error(fmt::format("there is no component '{}'; {}", component,
                            suggestion(component, plan.topology().component_ids())));
  }
  const model::Executor range = plan.tasks().tasks_of(*index);
  std::vector<TaskId> tasks(range.size());
  std::iota(tasks.begin(), tasks.end(), range.first);
  return tasks;
}

bool Task::subscribed(std::string_view stream) const {
  return executor_.emitter().is_subscribed(stream_index(stream));
}

bool Task::bounded() const { return executor_.host().plan().topology().bounded(); }

FileLocation Task::locate(const File& file) const {
  const model::FileLocations& files = executor_.host().files();
  const auto found = files.find(file.path);
  return found != files.end() ? found->second : FileLocation{file.path};
}

TimePoint Task::now() const { return executor_.host().now(); }

template <class Metric>
Metric& Task::find_or_add(Metrics<Metric>& metrics, std::string_view name) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = metrics.find(name); found != metrics.end()) return found->second;
  if (metrics.size() == kMaxMetricsOfAKind) {
    throw Error(fmt::format("the metric '{}' is over a task's limit of {} of one kind", name,
                            kMaxMetricsOfAKind));
  }
  return metrics[std::string(name)];
}

Counter& Task::counter(std::string_view name) { return find_or_add(counters_, name); }
Gauge& Task::gauge(std::string_view name) { return find_or_add(gauges_, name); }
Histogram& Task::histogram(std::string_view name) { return find_or_add(histograms_, name); }

TimerId Task::after(Duration delay, Callback callback) {
  executor_.require_own_thread("after()");
  return executor_.timers().add(later(now(), delay), std::nullopt, {this, std::move(callback)});
}

TimerId Task::every(Duration period, Callback callback) {
  executor_.require_own_thread("every()");
  if (period <= Duration::zero()) throw Error("every() needs a period above zero");
  return executor_.timers().add(later(now(), period), period, {this, std::move(callback)});
}

void Task::cancel(TimerId timer) {
  executor_.require_own_thread("cancel()");
  executor_.timers().cancel(timer);
}

void Task::post(Callback callback) {
  Mailbox::Letter letter{this, std::move(callback)};
  if (executor_.is_own_thread()) {
    executor_.mailbox()->post(std::move(letter));
  } else {
    executor_.mailbox()->post_when_there_is_room(std::move(letter));
  }
}

// Any callback ends a spout's wait, so this one need do nothing else.
void Task::wake() {
  if (wake_posted_.exchange(true)) return;
  executor_.mailbox()->post({this, [this] { wake_posted_.exchange(false); }});
}

void Task::blocking(const std::function<void()>& wait) {
  executor_.require_own_thread("blocking()");
  executor_.while_blocked(wait);
}

void Task::stop_job(std::string_view reason) {
  executor_.host().report({fmt::format("{}: {}", title(), reason)});
}

}  // namespace engine
}  // namespace gale
