#include "engine/spout_executor.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/system.hpp"
#include "base/text.hpp"

namespace gale::engine {
namespace {

// A spout that says `more` but has nothing is asked again after 1 ms, as in Storm. After a second
// of that the pause is longer, or an idle topology would cost several percent of a core.
constexpr Duration kPollPause = 1ms;
constexpr int kQuickPolls = 1000;
constexpr Duration kIdlePollPause = 10ms;
constexpr Duration kBlockedAckPeriod = 50ms;

std::size_t ledger_index(const Plan& plan, std::size_t executor) {
  return std::ranges::lower_bound(plan.ledger_owners(), executor) - plan.ledger_owners().begin();
}

std::size_t ledger_limit(const model::Settings& settings) {
  return settings.ledger_max_bytes / Ledger::kBytesPerTree;
}

}  // namespace

SpoutExecutor::SpoutExecutor(Host& host, std::size_t index)
    : Executor(host, index),
      sources_(range().size()),
      ledger_(host.plan().roots(), ledger_index(host.plan(), index), random_u64()),
      max_pending_(ledger_limit(component().settings)) {
  if (const std::size_t per_task = component().settings.max_spout_pending) {
    max_pending_ = std::min(max_pending_, per_task * sources_.size());
  }
  for (const auto& task : tasks_) task->ledger = &ledger_;
}

void SpoutExecutor::start() {
  update_status([](Status& status) { status.ready = true; });
}

void SpoutExecutor::direct(const model::Orders& orders) {
  std::map<TaskId, Positions> own(orders.positions.lower_bound(range().first),
                                  orders.positions.upper_bound(range().last));
  mailbox()->post({nullptr, [this, directive = orders.directive, own = std::move(own)] {
                     obey(directive, own);
                   }});
}

void SpoutExecutor::on_loss(const std::string& reason) {
  // Not a letter, for it must also reach an emit that is blocked.
  const std::scoped_lock lock(loss_mutex_);
  loss_ = reason;
  has_loss_.store(true);
  station_.bell.ring();
}

void SpoutExecutor::obey(const model::Directive& directive,
                         const std::map<TaskId, Positions>& positions) {
  if (!directive.open) return;
  if (!directive_.open) {
    const auto& make = host().blueprint().spouts.at(component().spec->id);
    for (const auto& task : tasks_) {
      try {
        std::unique_ptr<Spout> made = make();
        made->open(*task);
        const auto known = positions.find(task->task_id());
        if (known != positions.end()) made->seek(known->second);
        task->publish(made->positions());
        sources_[task->offset].spout = std::move(made);
      } catch (...) {
        give_up(*task, "open");
      }
    }
    update_status([](Status& status) { status.started = true; });
  }
  const bool was_active = std::exchange(directive_, directive).active;
  if (directive.active && !was_active) {
    for_each_spout("activate", [](Task&, Spout& spout) { spout.activate(); });
  } else if (was_active && !directive.active) {
    for_each_spout("deactivate", [](Task&, Spout& spout) { spout.deactivate(); });
  }
}

void SpoutExecutor::for_each_spout(std::string_view call,
                                   const std::function<void(Task&, Spout&)>& action) {
  for (const auto& task : tasks_) {
    try {
      action(*task, spout(*task));
    } catch (...) {
      give_up(*task, call);
    }
  }
}

Executor::Work SpoutExecutor::work(TimePoint now) {
  if (!directive_.open) return {};
  Work done{.records = absorb_acks(), .called = ledger_.has_endings()};
  report_endings();

  const std::size_t batch = pace_.batch();
  const auto may_call = [&] { return directive_.active && ledger_.pending_trees() < max_pending_; };
  std::size_t calls = 0;
  for (std::size_t visited = 0; visited < tasks_.size() && calls < batch && may_call(); ++visited) {
    const std::size_t source = next_source_;
    next_source_ = source + 1 < tasks_.size() ? source + 1 : 0;
    if (sources_[source].due <= now) calls += poll(task(source), batch - calls);
  }
  if (calls > 0) {
    pace_.record(calls, 0, host().now() - now);
    done.called = true;
  }

  note_whether_full();
  const bool exhausted = std::ranges::all_of(sources_, &Source::done);
  if (std::exchange(exhausted_, exhausted) != exhausted) {
    update_status([&](Status& status) { status.exhausted = exhausted; });
  }
  if (directive_.round > passed_round_) pass_marker();

  if (may_call()) done.next = std::ranges::min_element(sources_, {}, &Source::due)->due;
  if (ledger_.has_endings()) done.next = now;
  return done;
}

std::size_t SpoutExecutor::absorb_acks() {
  std::size_t records = 0;
  for (const LaneEnd& input : station_.inputs)
    records += ledger_.absorb(*input.lane, host().plan());
  if (has_loss_.load()) {
    const std::scoped_lock lock(loss_mutex_);
    has_loss_.store(false);
    ledger_.fail_all({.cause = Failure::Cause::link_lost, .detail = loss_});
  }
  return records;
}

void SpoutExecutor::report_endings() {
  if (!ledger_.has_endings()) return;
  ledger_.take_endings(endings_);
  for (const Ledger::Ended& ended : endings_.trees) {
    Task& owner = task(ended.task);
    Source& source = sources_[ended.task];
    try {
      if (ended.failure == 0) [[likely]] {
        owner.acked.add();
        if (source.due == kNever && !source.done) source.due = {};
        source.spout->ack(ended.message);
        continue;
      }
      const Failure& failure = endings_.failures[ended.failure - 1];
      owner.failed.add();
      host().note_failure([&] { return "a tuple failed: " + to_string(failure); });
      source.due = {};
      source.done = false;
      source.spout->fail(ended.message, failure);
    } catch (...) {
      give_up(owner, ended.failure == 0 ? "ack" : "fail");
    }
  }
}

std::size_t SpoutExecutor::poll(Task& task, std::size_t most_calls) {
  Source& source = sources_[task.offset];
  Spout& spout = *source.spout;
  const Mailbox& mail = *mailbox();
  const std::uint64_t emitted_before = task.emitted.value();
  std::size_t calls = 0;
  Next answer = Next::more();
  bool emitted = true;
  detail::running_port = &task;
  try {
    do {
      const std::uint64_t count = task.emitted.value();
      SpoutOutput out(task.address());
      answer = spout.next(out);
      emitted = task.emitted.value() != count;
    } while (++calls < most_calls && answer == Next::more() && emitted &&
             ledger_.pending_trees() < max_pending_ && !mail.wants_attention());
  } catch (...) {
    give_up(task, "next");
  }
  detail::running_port = nullptr;

  if (task.emitted.value() != emitted_before) source.empty_polls = 0;
  source.done = answer == Next::done();
  if (source.done) {
    source.due = kNever;
  } else if (answer != Next::more()) {
    source.due = later(host().now(), answer.delay());
  } else if (!emitted) {
    source.empty_polls = std::min(source.empty_polls + 1, kQuickPolls);
    source.due = host().now() + (source.empty_polls < kQuickPolls ? kPollPause : kIdlePollPause);
  }
  return calls;
}

void SpoutExecutor::note_whether_full() {
  const bool full = ledger_.open_trees() >= ledger_limit(component().settings);
  ledger_full_.store(full, std::memory_order_relaxed);
  if (!full || std::exchange(warned_of_full_ledger_, true)) return;
  task(0).log().warn(fmt::format("waits for acks: its {} open trees fill gale.ledger.max.bytes",
                                 format_count(ledger_.open_trees())));
}

void SpoutExecutor::pass_marker() {
  passed_round_ = directive_.round;
  const bool settled = ledger_.pending_trees() == 0;
  emitter().send_marker({.finished_bolts = directive_.finished_bolts, .round = passed_round_});
  publish_tasks();
  update_status([&](Status& status) {
    status.round = passed_round_;
    status.quiet = settled && (exhausted_ || !directive_.active);
  });
}

void SpoutExecutor::emit(Task& task, const Emission& emission, const detail::Anchoring& anchoring) {
  if (closing_) throw Error("cannot emit from close(): nobody is left to receive");
  emitter().route(emission);
  if (observe(task, emission, anchoring, {})) return;

  const bool has_id = anchoring.tie == detail::Tie::new_tree;
  if (!has_id || !component().settings.tracking()) {
    emitter().deliver(emission, task, {});
    if (has_id) ledger_.end_at_once(anchoring.message, task.offset);
    return;
  }

  if (!ledger_.has_vacancy()) ledger_.grow();
  if (!ledger_.has_vacancy()) wait_until([&] { return ledger_.has_vacancy(); });
  // The tree starts as one tuple that the spout itself acks, so it cannot end half sent.
  const std::uint64_t edge = task.new_edge();
  const Anchor origin{ledger_.open(edge, anchoring.message, task.offset), edge};
  std::uint64_t children = 0;
  emitter().deliver(emission, task,
                    std::array{Parent{{detail::bytes_of(origin).data(), 1}, &children}});
  ledger_.ack(origin.root, edge ^ children);
}

void SpoutExecutor::run_callback(Task& task, Callback& callback) {
  sources_[task.offset].due = {};
  try {
    callback(nullptr);
  } catch (...) {
    give_up(task, "a callback");
  }
}

TimePoint SpoutExecutor::tend_while_blocked() {
  absorb_acks();
  return host().now() + kBlockedAckPeriod;
}

void SpoutExecutor::publish_tasks() {
  if (!directive_.open) return;
  for_each_spout("positions", [](Task& task, Spout& spout) { task.publish(spout.positions()); });
}

void SpoutExecutor::close_task(Task& task) {
  closing_ = true;
  if (const auto closing = std::move(sources_[task.offset].spout)) close_reporting(task, *closing);
}

}  // namespace gale::engine
