#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "model/messages.hpp"

namespace gale::model {

struct Outcome {
  int exit_status = 0;
  std::string message;  // empty after a success

  bool operator==(const Outcome&) const = default;
};

/// Leads a topology's workers from start to end: ready, run, drain, finish, stop.
///
/// A drain is rounds of markers, repeated until one finds every executor quiet. At the end of
/// the input each bolt with a `finish` then gets a drain of its own, upstream first.
///
/// It takes events and the time. Whoever drives it, nimbus or a one-process run, passes
/// `directive` on to the workers after each call, and calls `on_tick` at `deadline`.
class Job {
 public:
  static constexpr int kCrashesWithoutProgress = 5;

  Job(const TopologySpec& topology, std::size_t workers);

  void on_state(std::size_t worker, WorkerState state, TimePoint now);
  void on_stats(const WorkerStats& stats);
  /// `what` is a sentence such as "worker local:6700 exited with status 3".
  void on_worker_lost(std::size_t worker, const std::string& what, TimePoint now);
  /// Every worker is being replaced, by `workers` new ones.
  void on_reassigned(std::size_t workers, TimePoint now);
  void on_tick(TimePoint now);

  /// Pauses the spouts, drains for at most the message timeout, and ends with `exit_status`.
  void interrupt(int exit_status, TimePoint now);
  /// Ends without a drain, unless it has already ended in error.
  void end(Outcome outcome);

  const Directive& directive() const { return directive_; }
  const std::map<TaskId, Positions>& positions() const { return positions_; }
  TimePoint deadline() const { return std::min(next_round_, drain_limit_); }
  /// Whether every spout has opened, at some time.
  bool has_started() const { return has_started_; }
  /// Set together with `Directive::stop`.
  const std::optional<Outcome>& outcome() const { return outcome_; }

 private:
  bool all_workers(bool WorkerState::* flag) const;
  void advance(TimePoint now);
  void on_round_complete(TimePoint now);
  void start_round();
  void after_loss(const std::string& what, TimePoint now);
  void doubt(const std::string& reason);
  Outcome outcome_at_end_of_input() const;

  std::vector<std::string> finishers_;
  bool bounded_;
  Duration drain_time_;

  std::vector<WorkerState> workers_;
  Directive directive_;
  bool has_started_ = false;
  bool draining_ = false;
  Duration round_pause_{};
  TimePoint next_round_ = kNever;  // set between two rounds
  TimePoint drain_limit_ = kNever;
  std::optional<int> interrupt_status_;
  std::string doubt_;  // why totals may be wrong
  std::optional<Outcome> outcome_;

  std::map<TaskId, Positions> positions_;
  std::map<TaskId, std::uint64_t> most_settled_;  // in any one life of a spout that cannot seek
  int crashes_ = 0;                               // since the last progress
};

}  // namespace gale::model
