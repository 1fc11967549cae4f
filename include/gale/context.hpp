#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "gale/basics.hpp"
#include "gale/config.hpp"
#include "gale/metrics.hpp"
#include "gale/output.hpp"

namespace gale {

/// An input file, as an argument of a component's constructor. Gale checks it before anything
/// starts. `-` is standard input.
struct File {
  std::string path;
};

/// Where a worker finds a `File`.
struct FileLocation {
  std::string path;
  /// Set for standard input and pipes, which only `LineSpout` can read.
  bool streamed = false;
  bool operator==(const FileLocation&) const = default;
};

/// A function for a task's thread. It takes nothing or, in a bolt, an `Output&`, and it may own
/// move-only things such as a `Held`.
class Callback {
 public:
  template <class Function>
    requires std::invocable<Function&> || std::invocable<Function&, Output&>
  Callback(Function function) : body_(std::make_unique<Body<Function>>(std::move(function))) {}

  /// `output` is null in a spout.
  void operator()(Output* output) { body_->call(output); }

 private:
  struct AnyBody {
    virtual ~AnyBody() = default;
    virtual void call(Output* output) = 0;
  };

  template <class Function>
  struct Body final : AnyBody {
    explicit Body(Function given) : function(std::move(given)) {}
    void call([[maybe_unused]] Output* output) override {
      if constexpr (std::invocable<Function&>) {
        function();
      } else {
        if (output == nullptr) throw Error("a spout's callback takes no Output; emit from next()");
        function(*output);
      }
    }
    Function function;
  };

  std::unique_ptr<AnyBody> body_;
};

/// Writes lines to the worker's standard error under the task's name. Safe from any thread.
class Logger {
 public:
  explicit Logger(std::string name) : name_(std::move(name)) {}

  void info(std::string_view message) const;
  void warn(std::string_view message) const;
  void error(std::string_view message) const;

 private:
  std::string name_;
};

enum class TimerId : std::uint64_t {};

/// A task's view of the engine. It outlives the task's spout or bolt.
///
/// Other threads may call the const methods, `post`, `wake` and `stop_job`, and must be joined by
/// the end of `close`. All else belongs to the task's thread.
class Context {
 public:
  virtual ~Context() = default;

  /// The topology's settings, overridden by the command line and then by the component's own.
  virtual const Config& config() const = 0;
  virtual const std::string& component() const = 0;
  virtual TaskId task_id() const = 0;
  /// From 0, among the component's `task_count` tasks.
  virtual int task_index() const = 0;
  virtual int task_count() const = 0;
  /// In ascending order. Throws `Error` for an unknown component.
  virtual std::vector<TaskId> tasks_of(std::string_view component) const = 0;
  /// Whether any bolt takes this stream of this component.
  virtual bool subscribed(std::string_view stream) const = 0;
  /// Whether every spout of the topology has declared that its input ends.
  virtual bool bounded() const = 0;
  virtual FileLocation locate(const File& file) const = 0;
  virtual const Logger& log() const = 0;
  /// The steady clock, or a test's manual one.
  virtual TimePoint now() const = 0;

  /// Made on first use. Keep the reference: it lives as long as the context.
  virtual Counter& counter(std::string_view name) = 0;
  virtual Gauge& gauge(std::string_view name) = 0;
  virtual Histogram& histogram(std::string_view name) = 0;

  /// Timers run between tuples.
  virtual TimerId after(Duration delay, Callback callback) = 0;
  virtual TimerId every(Duration period, Callback callback) = 0;
  virtual void cancel(TimerId timer) = 0;

  /// Runs `callback` on the task's thread, between tuples, in the order of posting.
  virtual void post(Callback callback) = 0;
  /// Has an idle or waiting spout's `next` called again.
  virtual void wake() = 0;

  /// Runs `wait`, a call that another system's back-pressure may hold up for long. As in a
  /// blocked `emit`, the time counts towards no timeout.
  virtual void blocking(const std::function<void()>& wait) = 0;

  /// Ends the whole job, with `reason` as its error.
  virtual void stop_job(std::string_view reason) = 0;
};

}  // namespace gale
