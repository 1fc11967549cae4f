#include "engine/bolt_executor.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace gale::engine {
namespace {

// The work that may wait for an executor: in all, and at least in each lane.
constexpr Duration kQueueTime = 100ms;
constexpr Duration kLeastLaneTime = 10ms;
constexpr std::int64_t kLeastWindow = 64;
constexpr Duration kCrowdedTime = 200ms;

}  // namespace

BoltExecutor::BoltExecutor(Host& host, std::size_t index)
    : Executor(host, index),
      bolts_(range().size()),
      queue_time_(std::max(kLeastLaneTime, kQueueTime / std::ssize(station_.inputs))),
      acks_(host.plan(), station_) {
  const Plan& plan = host.plan();
  const std::set<std::size_t> spilling = plan.spilling_to(index);
  for (const auto& [id, lane] : station_.inputs) {
    const Plan::Component& source = plan.component(id.from);
    inlets_.push_back({
        .lane = lane,
        .schemas = source.schemas.data(),
        .first_source = plan.tasks().executors()[id.from].first,
        .max_window = host.fabric().max_window(id.from),
        .is_back_edge =
            plan.graph().is_back_edge(plan.component_index(id.from), plan.component_index(index)),
        .enters_loop = component().loop && source.loop != component().loop,
        .is_spill = spilling.contains(id.from),
    });
    rounds_.add_lane(inlets_.back().is_back_edge);
  }
}

void BoltExecutor::start() {
  const auto& make = host().blueprint().bolts.at(component().spec->id);
  for (const auto& task : tasks_) {
    try {
      std::unique_ptr<Bolt> made = make();
      made->open(*task);
      bolts_[task->offset] = std::move(made);
    } catch (...) {
      give_up(*task, "open");
    }
    if (const auto period = component().settings.tick_period) {
      task->every(*period, [this, &task = *task](Output& out) {
        if (!finished_) bolt(task).tick(out);
      });
    }
  }
  update_status([](Status& status) { status.ready = status.started = status.exhausted = true; });
}

Executor::Work BoltExecutor::work(TimePoint now) {
  const auto loop = component().loop;
  const bool congested = loop && host().fabric().loop_pressure().is_congested(*loop);
  const std::size_t batch = pace_.batch();
  std::size_t tuples = 0;
  bool cut_short = false;
  batch_bytes_ = 0;
  for (std::size_t visited = 0; visited < inlets_.size() && !cut_short; ++visited) {
    const std::size_t inlet = next_inlet_;
    next_inlet_ = inlet + 1 < inlets_.size() ? inlet + 1 : 0;
    if (congested && inlets_[inlet].enters_loop) continue;
    tuples += serve(inlet, batch - tuples, now);
    cut_short = tuples == batch || mailbox()->wants_attention();
  }
  if (tuples > 0) pace_.record(tuples, batch_bytes_, host().now() - now);

  const bool draining = rounds_.take_news();
  if (draining) take_part_in_drain();
  const TimePoint next_timeout = expire_overdue(now);
  return {
      .records = tuples, .called = tuples > 0 || draining, .next = cut_short ? now : next_timeout};
}

std::size_t BoltExecutor::serve(std::size_t inlet_index, std::size_t most_tuples, TimePoint now) {
  const Inlet& inlet = inlets_[inlet_index];
  const Mailbox& mail = *mailbox();
  std::size_t tuples = 0;
  bool cut_short = false;
  input_.inlet = &inlet;
  for (std::string_view records; !cut_short && !(records = inlet.lane->peek()).empty();) {
    const char* at = records.data();
    for (const char* const end = at + records.size(); at != end && !cut_short;) {
      const auto header = load<Header>(at);
      if (header.stream() == Marker::kStream) [[unlikely]] {
        rounds_.on_marker(inlet_index, load<Marker>(at));
      } else {
        execute(inlet, at, header);
        cut_short = ++tuples == most_tuples || mail.wants_attention();
      }
      at += header.size;
    }
    inlet.lane->consume(at - records.data());
    batch_bytes_ += at - records.data();
    renew_credit(inlet, now);
  }
  if (tuples == 0) return 0;

  detail::running_port = nullptr;
  executing_.store(nullptr, std::memory_order_relaxed);
  acks_.flush();
  if (inlet.is_back_edge) rounds_.on_looped_tuple();
  return tuples;
}

// Where every task is busy, tuples that spill from one worker to another would only change places.
// So a task that cannot keep up with its own neighbours takes no more than a trickle from afar.
void BoltExecutor::renew_credit(const Inlet& inlet, TimePoint now) {
  if (inlet.lane->take_overflow()) crowded_until_ = now + kCrowdedTime;
  const bool is_unwelcome = inlet.is_spill && now < crowded_until_;
  inlet.lane->keep_window(
      is_unwelcome ? kLeastWindow
                   : std::clamp(pace_.bytes_in(queue_time_), kLeastWindow, inlet.max_window));
}

[[gnu::always_inline]] inline void BoltExecutor::execute(const Inlet& inlet, const char* record,
                                                         Header header) {
  Task& task = *tasks_[header.target];
  const std::size_t anchors = header.anchors();
  const Anchor anchor = anchors == 1 ? load<Anchor>(record + sizeof header) : Anchor{};
  acks_.flush_unless(anchor.root);
  task.root = anchor.root;
  task.children = 0;
  task.executed.add();
  input_.record = record;
  calls_.add();
  executing_.store(&task, std::memory_order_relaxed);
  only_root_.store(anchor.root, std::memory_order_relaxed);
  detail::running_port = &task;
  if (anchors > 1) [[unlikely]] {
    detail::running_port = nullptr;
    show_roots(Anchors::of_record(record));
  }

  try {
    const Tuple tuple(inlet.schemas[header.stream()], inlet.first_source + header.source,
                      record + detail::body_offset(anchors));
    Output out(task.address());
    bolts_[header.target]->execute(tuple, out);
  } catch (const Cancelled&) {
    throw;
  } catch (...) {
    detail::running_port = nullptr;
    fail_input_by_exception(task);
  }

  if (detail::running_port == nullptr) [[unlikely]] {
    answer_input(task);
  } else if (anchor.root != 0) {
    acks_.fold(anchor.root, anchor.edge ^ task.children);
  }
}

void BoltExecutor::take_part_in_drain() {
  if (const auto marker = rounds_.marker_to_pass()) {
    for (const auto& task : tasks_) {
      survive(*task, "flush", [&](Output& out) { bolt(*task).flush(out); });
    }
    const auto rank = component().finish_rank;
    if (rank && *rank < marker->finished_bolts && !std::exchange(finished_, true)) {
      for (const auto& task : tasks_) {
        try {
          Output out(task->address());
          bolt(*task).finish(out);
        } catch (...) {
          give_up(*task, "finish", false);
        }
      }
    }
    rounds_.on_passed(*marker, held_.empty());
    emitter().send_marker(*marker);
  }
  if (const auto completed = rounds_.take_completed()) {
    update_status([&](Status& status) {
      status.round = completed->round;
      status.quiet = completed->quiet;
    });
  }
}

void BoltExecutor::run_callback(Task& task, Callback& callback) {
  survive(task, "a tick or callback", [&](Output& out) { callback(&out); });
}

void BoltExecutor::survive(Task& task, std::string_view call,
                           const std::function<void(Output&)>& action) {
  try {
    Output out(task.address());
    action(out);
  } catch (const Cancelled&) {
    throw;
  } catch (...) {
    const std::string message = fmt::format("threw in {}: {}", call, current_error());
    task.report_error(message);
    host().note_failure([&] { return task.title() + " " + message; });
  }
}

void BoltExecutor::close_task(Task& task) {
  closing_ = true;
  executing_.store(nullptr, std::memory_order_relaxed);
  if (const auto closing = std::move(bolts_[task.offset])) close_reporting(task, *closing);
}

BoltExecutor::Call BoltExecutor::current_call() const {
  return {calls_.value(), executing_.load(std::memory_order_relaxed)};
}

}  // namespace gale::engine
