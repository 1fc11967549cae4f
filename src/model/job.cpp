#include "model/job.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "model/graph.hpp"
#include "model/settings.hpp"

namespace gale::model {
namespace {

// The first rounds follow at once. Later ones wait for something slow, such as a held tuple.
constexpr Duration kFirstRoundPause = 250us;
constexpr Duration kLongestRoundPause = 100ms;

}  // namespace

Job::Job(const TopologySpec& topology, std::size_t workers)
    : bounded_(topology.bounded()),
      drain_time_(settings_of(topology.config).message_timeout),
      workers_(workers) {
  for (const std::size_t bolt : finishing_order(topology)) {
    finishers_.push_back(topology.components[bolt].id);
  }
}

void Job::on_state(std::size_t worker, WorkerState state, TimePoint now) {
  const bool link_broke = state.broken_links != workers_[worker].broken_links;
  workers_[worker] = std::move(state);
  const WorkerState& current = workers_[worker];
  directive_.round = std::max(directive_.round, current.round);  // it may have had another leader

  if (const auto& fault = current.fault) {
    // An endless job that has run before outlasts a bad spell: the worker exits and is restarted.
    const bool may_recover = fault->transient && !bounded_ && has_started_ && !outcome_;
    if (!may_recover) end({1, fault->message});
  }
  if (outcome_) return;

  doubt(current.first_failure);
  if (link_broke && directive_.open) {
    doubt("a link between two workers broke");
    if (draining_) start_round();  // markers may have been lost
  }
  advance(now);
}

void Job::on_stats(const WorkerStats& stats) {
  for (const ExecutorStats& executor : stats.executors) {
    for (const TaskStats& task : executor.tasks) {
      if (!task.positions.empty()) {
        const Positions before = std::exchange(positions_[task.task], task.positions);
        if (!before.empty() && before != task.positions) crashes_ = 0;
      } else if (const auto settled = task.acked + task.untracked;
                 task.executed == 0 && settled > most_settled_[task.task]) {
        most_settled_[task.task] = settled;
        crashes_ = 0;
      }
    }
  }
}

void Job::on_worker_lost(std::size_t worker, const std::string& what, TimePoint now) {
  workers_[worker] = {};
  if (outcome_) {
    end({1, what + " while stopping"});
  } else if (++crashes_ >= kCrashesWithoutProgress && (bounded_ || !has_started_)) {
    end({1, fmt::format("gave up after {} worker crashes without progress; the last: {}", crashes_,
                        what)});
  } else {
    after_loss(what, now);
  }
}

void Job::on_reassigned(std::size_t workers, TimePoint now) {
  workers_.assign(workers, {});
  if (!outcome_) after_loss("the topology was moved to other workers", now);
}

void Job::after_loss(const std::string& what, TimePoint now) {
  if (interrupt_status_) return end({*interrupt_status_, "the drain was cut short: " + what});
  if (directive_.open) {
    // A loss explains more than the failed tuples that it causes, which may be reported first.
    doubt_ = what;
  }
  // Some totals are already out, so finishing again would repeat them.
  if (directive_.finished_bolts > 0) return end(outcome_at_end_of_input());
  draining_ = false;
  next_round_ = kNever;
  advance(now);
}

void Job::on_tick(TimePoint now) {
  if (now >= drain_limit_) {
    end({interrupt_status_.value_or(1),
         fmt::format("stopped with tuples still in flight: the drain took over {}",
                     format_duration(drain_time_))});
  } else if (now >= next_round_) {
    start_round();
  }
}

void Job::interrupt(int exit_status, TimePoint now) {
  if (outcome_ || interrupt_status_) return;
  interrupt_status_ = exit_status;
  if (!directive_.open || !all_workers(&WorkerState::ready)) return end({exit_status, ""});
  directive_.active = false;
  drain_limit_ = now + drain_time_;
  round_pause_ = {};
  start_round();
}

void Job::end(Outcome outcome) {
  if (outcome_ && !outcome_->message.empty()) return;
  outcome_ = std::move(outcome);
  directive_.active = false;
  directive_.stop = true;
  directive_.grace_seconds = to_seconds(
      outcome_->message.empty() ? std::max(drain_time_, kGraceAfterError) : kGraceAfterError);
  next_round_ = drain_limit_ = kNever;
}

bool Job::all_workers(bool WorkerState::* flag) const {
  return !workers_.empty() && std::ranges::all_of(workers_, flag);
}

void Job::advance(TimePoint now) {
  if (!all_workers(&WorkerState::ready)) return;
  if (!directive_.open) directive_.open = directive_.active = true;
  has_started_ = has_started_ || all_workers(&WorkerState::started);

  if (!draining_) {
    if (all_workers(&WorkerState::exhausted)) start_round();
    return;
  }
  const auto has_completed = [&](const WorkerState& state) {
    return state.round == directive_.round;
  };
  if (next_round_ == kNever && std::ranges::all_of(workers_, has_completed)) on_round_complete(now);
}

void Job::on_round_complete(TimePoint now) {
  if (!all_workers(&WorkerState::quiet)) {
    next_round_ = now + round_pause_;
    round_pause_ = std::clamp(round_pause_ * 2, kFirstRoundPause, kLongestRoundPause);
    on_tick(now);
  } else if (interrupt_status_) {
    end({*interrupt_status_, ""});
  } else if (directive_.finished_bolts < finishers_.size()) {
    ++directive_.finished_bolts;
    round_pause_ = {};
    start_round();
  } else {
    end(outcome_at_end_of_input());
  }
}

void Job::start_round() {
  draining_ = true;
  next_round_ = kNever;
  ++directive_.round;
}

void Job::doubt(const std::string& reason) {
  if (doubt_.empty()) doubt_ = reason;
}

Outcome Job::outcome_at_end_of_input() const {
  if (finishers_.empty() || doubt_.empty()) return {};
  return {1, fmt::format("the totals of '{}' cannot be trusted: {}. Tuples may have been counted "
                         "twice or not at all; totals that survive failures need KeyedState",
                         fmt::join(finishers_, "', '"), doubt_)};
}

}  // namespace gale::model
