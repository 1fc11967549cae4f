#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "base/error.hpp"
#include "base/log.hpp"
#include "model/json.hpp"
#include "net/channel.hpp"
#include "worker/roles.hpp"
#include "worker/worker.hpp"

namespace gale::worker {
namespace {

// Reports are rarer where they are large.
constexpr Duration kLeastStatsPeriod = 250ms;
constexpr Duration kMostStatsPeriod = 2s;
constexpr Duration kStatsPeriodPerTask = 1ms;
// A SIGTERM for the whole process group reaches workers before the order to drain that it causes.
constexpr Duration kTerminateDelay = 1s;

class SupervisedRun {
 public:
  SupervisedRun(const model::Blueprint& blueprint, Fd socket)
      : blueprint_(blueprint),
        channel_({loop_, std::move(socket)}, model::kMaxMessageBytes,
                 {.on_frame = [this](std::string_view frame) { on_message(frame); },
                  // Nobody is left who could use or end this worker.
                  .on_end = [](net::Channel::End) { std::_Exit(1); },
                  .on_sent = [this] { leave_if_done(); }}),
        stats_timer_(loop_, [this] { send_stats(); }),
        terminate_timer_(loop_, [this] { terminate_unless_ending(); }),
        terminate_signal_(loop_, {SIGTERM},
                          [this](int) { terminate_timer_.set(steady_now() + kTerminateDelay); }) {}

  int run() {
    loop_.run();
    return exit_status_.value_or(1);
  }

 private:
  void on_message(std::string_view frame) {
    auto message = model::from_json<model::ToWorker>(frame);
    if (const auto* launch = std::get_if<model::Launch>(&message)) {
      start(*launch);
    } else if (worker_) {
      const model::Directive& directive = std::get<model::Orders>(message).directive;
      is_ending_ = directive.stop || (directive.open && !directive.active);
      worker_->obey(std::get<model::Orders>(std::move(message)));
    }
  }

  void terminate_unless_ending() const {
    if (is_ending_) return;
    static_cast<void>(std::signal(SIGTERM, SIG_DFL));
    static_cast<void>(std::raise(SIGTERM));
  }

  void start(const model::Launch& launch) {
    try {
      worker_.emplace(loop_, blueprint_, launch,
                      Worker::Handlers{[this](const model::WorkerState& state) { on_state(state); },
                                       [this](const std::string& stuck) { on_stopped(stuck); }});
    } catch (...) {
      send(model::WorkerState{.fault = model::Fault{current_error()}});
      exit_status_ = 1;
      return;
    }
    send(worker_->endpoint());
  }

  void on_state(const model::WorkerState& state) {
    has_fault_ = state.fault.has_value();
    // Progress is measured from where the spouts start.
    if (state.started && !std::exchange(has_started_, true)) send_stats();
    send(state);
  }

  void on_stopped(const std::string& stuck) {
    is_stuck_ = !stuck.empty();
    if (is_stuck_) log::warn(stuck);
    send_stats();
    exit_status_ = has_fault_ || is_stuck_ ? 1 : 0;
    leave_if_done();
  }

  void send_stats() {
    if (!worker_) return;
    model::WorkerStats stats = worker_->stats();
    std::int64_t tasks = 0;
    for (const model::ExecutorStats& executor : stats.executors)
      tasks += std::ssize(executor.tasks);
    stats_timer_.set(steady_now() +
                     std::clamp(tasks * kStatsPeriodPerTask, kLeastStatsPeriod, kMostStatsPeriod));
    // A supervisor that is suspended must not make reports pile up here.
    if (stats == sent_stats_ || channel_.unsent_bytes() > kMaxUnsentBytes) return;
    send(stats);
    sent_stats_ = std::move(stats);
  }

  void send(const model::FromWorker& message) { channel_.send(to_json(message)); }

  void leave_if_done() {
    if (!exit_status_ || channel_.unsent_bytes() > 0) return;
    if (is_stuck_) std::_Exit(*exit_status_);
    loop_.stop();
  }

  static constexpr std::size_t kMaxUnsentBytes = 1 << 20;

  const model::Blueprint& blueprint_;
  net::EventLoop loop_;
  net::Channel channel_;
  net::Timer stats_timer_;
  net::Timer terminate_timer_;
  net::Signals terminate_signal_;
  model::WorkerStats sent_stats_;
  bool is_ending_ = false;
  bool has_started_ = false;
  bool has_fault_ = false;
  bool is_stuck_ = false;
  std::optional<int> exit_status_;  // once all has been said
  std::optional<Worker> worker_;
};

}  // namespace

int serve_supervisor(const model::Blueprint& blueprint, Fd socket) {
  return SupervisedRun(blueprint, std::move(socket)).run();
}

}  // namespace gale::worker
