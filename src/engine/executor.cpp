#include "engine/executor.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "engine/bolt_executor.hpp"
#include "engine/spout_executor.hpp"

namespace gale::engine {
namespace {

constinit thread_local Executor* running_executor = nullptr;

constexpr Duration kPublishDelay = 100ms;
constexpr std::size_t kMaxLoggedTupleBytes = 1000;

}  // namespace

class Executor::OwnThread {
 public:
  explicit OwnThread(Executor& executor) : outer_(std::exchange(running_executor, &executor)) {}
  OwnThread(const OwnThread&) = delete;
  OwnThread& operator=(const OwnThread&) = delete;
  ~OwnThread() {
    running_executor = outer_;
    detail::running_port = nullptr;
  }

 private:
  Executor* outer_;
};

std::unique_ptr<Executor> Executor::make(Host& host, std::size_t index) {
  if (host.plan().component(index).spec->is_spout())
    return std::make_unique<SpoutExecutor>(host, index);
  return std::make_unique<BoltExecutor>(host, index);
}

Executor::Executor(Host& host, std::size_t index)
    : station_(host.fabric().executor(index)),
      host_(host),
      component_(host.plan().component(index)),
      range_(host.plan().tasks().executors()[index]),
      mailbox_(std::make_shared<Mailbox>(station_.bell)),
      emitter_(host, index, [this](const auto& ready) { wait_until(ready); }) {
  for (TaskId id = range_.first; id <= range_.last; ++id) {
    tasks_.push_back(std::make_unique<Task>(*this, id));
  }
}

Executor::~Executor() { mailbox_->close(); }

Executor* Executor::running() { return running_executor; }

void Executor::run() {
  set_up_thread(fmt::format("{}-{}", component_.spec->id, range_.first));
  try {
    open();
    while (!stopping_.load()) {
      const TimePoint next = turn();
      if (next == TimePoint::min()) continue;
      station_.nudge_readers();
      station_.bell.sleep(next);
    }
  } catch (const Cancelled&) {
    request_stop();
  }
  close();
}

void Executor::open() {
  const OwnThread scope(*this);
  try {
    emitter_.connect();
  } catch (...) {
    give_up(task(0), "a custom grouping");
  }
  for (const auto& task : tasks_) task->open_outlets();
  start();
}

TimePoint Executor::turn() {
  const OwnThread scope(*this);
  TimePoint now = host_.now();
  letters_ = mailbox_->take();
  bool called = !letters_.empty();
  for (Mailbox::Letter& letter : letters_) run_letter(letter);
  letters_.clear();
  if (timers_.next_due() <= now) {
    timers_.run_due(now, [this](Mailbox::Letter& letter) { run_letter(letter); });
    called = true;
  }
  if (called) now = host_.now();

  const Work done = work(now);
  emitter_.review_loop_pressure();
  station_.bell.note_records(done.records, now);

  if (now >= publish_due_) {
    publish();
  } else if (publish_due_ == kNever && (called || done.called)) {
    publish_due_ = now + kPublishDelay;
  }
  const TimePoint next = std::min({done.next, timers_.next_due(), publish_due_});
  if (next <= now || !station_.bell.is_thin(done.records)) return TimePoint::min();
  return station_.bell.wake_time(next, now, component_.settings.nap);
}

void Executor::close() {
  mailbox_->close();
  letters_.clear();
  {
    const OwnThread scope(*this);
    for (const auto& task : tasks_) close_task(*task);
    timers_.clear();
  }
  cpu_time_.store(thread_cpu_time());
  update_status([](Status& status) { status.closed = true; });
}

void Executor::run_letter(Mailbox::Letter& letter) {
  if (letter.task != nullptr) {
    run_callback(*letter.task, letter.callback);
  } else {
    letter.callback(nullptr);
  }
}

void Executor::publish() {
  publish_due_ = kNever;
  cpu_time_.store(thread_cpu_time());
  publish_tasks();
}

void Executor::request_stop() {
  stopping_.store(true);
  mailbox_->call_attention();
  station_.bell.ring();
  station_.credit_bell.ring();
}

void Executor::require_own_thread(std::string_view action) const {
  if (is_own_thread()) return;
  throw Error(fmt::format("'{}' used {} outside its task's thread; go through Context::post()",
                          component_.spec->id, action));
}

void Executor::while_blocked(const std::function<void()>& wait) {
  if (is_blocked()) return wait();
  const TimePoint since = host_.now();
  const auto unblock = [&](Executor* /*self*/) {
    blocked_nanos_.add((host_.now() - since).count());
    blocked_.store(false, std::memory_order_relaxed);
  };
  const std::unique_ptr<Executor, decltype(unblock)> at_exit(this, unblock);
  blocked_.store(true, std::memory_order_relaxed);
  wait();
}

void Executor::wait_until(const std::function<bool()>& ready) {
  while_blocked([&] {
    for (;;) {
      const TimePoint next = tend_while_blocked();
      if (ready()) return;
      if (stopping_.load()) throw Cancelled();
      station_.nudge_readers(station_.outputs.size());
      station_.credit_bell.sleep(next);
    }
  });
}

bool Executor::observe(Task& task, const Emission& emission, const detail::Anchoring& anchoring,
                       std::span<const Parent> parents) {
  task.emitted.add();
  if (anchoring.tie == detail::Tie::none) task.untracked.add();
  if (component_.settings.debug) {
    List values;
    for (const Cell cell : emission.cells) values.push_back(ValueView(cell).copy());
    task.log().info(fmt::format("emits on '{}': {}", emission.schema.stream,
                                abridged(to_string(std::move(values)), kMaxLoggedTupleBytes)));
  }
  if (!host_.tap()) return false;
  host_.tap()(emission, anchoring, parents);
  return true;
}

void Executor::give_up(const Task& task, std::string_view call, bool transient) {
  try {
    throw;
  } catch (const Cancelled&) {
    throw;
  } catch (...) {
    report_fault(task, call, transient);
  }
  throw Cancelled();
}

void Executor::report_fault(const Task& task, std::string_view call, bool transient) {
  host_.report(
      {fmt::format("{} failed in {}: {}", task.title(), call, current_error()), transient});
}

void Executor::update_status(const std::function<void(Status&)>& change) {
  {
    const std::scoped_lock lock(status_mutex_);
    const Status before = status_;
    change(status_);
    if (status_ == before) return;
  }
  host_.announce_change();
}

Executor::Status Executor::status() const {
  const std::scoped_lock lock(status_mutex_);
  return status_;
}

model::ExecutorStats Executor::stats() const {
  model::ExecutorStats stats{.executor = range_,
                             .cpu_seconds = to_seconds(cpu_time_.load()),
                             .blocked_seconds = to_seconds(blocked_time()),
                             .ledger_full = ledger_full_.load()};
  for (const auto& [id, lane] : station_.outputs) {
    if (id.kind != LaneKind::tuples || lane->consumed() == 0) continue;
    stats.bytes_to[host_.plan().tasks().executors()[id.to].first] = lane->consumed();
  }
  for (const auto& task : tasks_) stats.tasks.push_back(task->stats());
  return stats;
}

}  // namespace gale::engine
