#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "engine/ack_sender.hpp"
#include "engine/drain_rounds.hpp"
#include "engine/executor.hpp"
#include "engine/held_tuple.hpp"
#include "gale/bolt.hpp"

namespace gale::engine {

/// Reads tuples from lanes into bolts, and answers for them.
class BoltExecutor final : public Executor {
 public:
  /// An ack, unless it has a cause.
  struct Answer {
    std::optional<Failure::Cause> cause;
    std::string detail;
  };

  /// The call of `execute` that is under way, as the watchdog sees it.
  struct Call {
    std::uint64_t number;
    Task* task;  // null between batches
  };

  BoltExecutor(Host& host, std::size_t index);

  Bolt& bolt(const Task& task) const { return *bolts_[task.offset]; }

  void emit(Task& task, const Emission& emission, const detail::Anchoring& anchoring) override;
  Held hold_input(Task& task);
  void fail_input(Task& task, std::string_view reason);
  void answer(HeldTuple& tuple, Answer answer);
  void reset_timeout(HeldTuple& tuple);

  // Safe from any thread.
  Call current_call() const;
  std::vector<std::uint64_t> current_roots() const;

 private:
  struct Inlet {
    Lane* lane;
    const detail::Schema* schemas;
    TaskId first_source;
    std::int64_t max_window;
    bool is_back_edge;
    bool enters_loop;
    bool is_spill;
  };

  /// The tuple in `execute`, but for what its task's `Port` has.
  struct Input {
    const char* record = nullptr;
    const Inlet* inlet = nullptr;
    HeldTuple* held = nullptr;
    std::optional<Answer> answer;  // sent when `execute` returns, so that a throw can overrule it
  };

  // In bolt_executor.cpp: the life of the bolts, and the loop over the lanes.
  void start() override;
  Work work(TimePoint now) override;
  void run_callback(Task& task, Callback& callback) override;
  void close_task(Task& task) override;
  std::size_t serve(std::size_t inlet, std::size_t most_tuples, TimePoint now);
  void renew_credit(const Inlet& inlet, TimePoint now);
  void execute(const Inlet& inlet, const char* record, Header header);
  void take_part_in_drain();
  void survive(Task& task, std::string_view call, const std::function<void(Output&)>& action);

  // In bolt_answers.cpp: anchors, acks, failures and held tuples.
  void show_roots(Anchors anchors);
  void answer_input(Task& task);
  void fail_input_by_exception(Task& task);
  void require_open_input(const Task& task, std::string_view action) const;
  void send(Task& task, Anchors anchors, std::uint64_t children, const Answer& answer);
  void expire(HeldTuple& tuple, const Answer& answer);
  /// Returns when the next one is due.
  TimePoint expire_overdue(TimePoint now);
  TimePoint held_deadline() const;

  std::vector<std::unique_ptr<Bolt>> bolts_;
  std::vector<Inlet> inlets_;
  std::size_t next_inlet_ = 0;
  Duration queue_time_;  // the work that may wait in each lane
  TimePoint crowded_until_;
  std::size_t batch_bytes_ = 0;
  AckSender acks_;
  Input input_;
  std::vector<Parent> parents_;
  HeldList held_;
  DrainRounds rounds_;
  bool finished_ = false;
  bool closing_ = false;

  Counter calls_;
  std::atomic<Task*> executing_{nullptr};
  std::atomic<std::uint64_t> only_root_{0};
  mutable std::mutex roots_mutex_;
  std::vector<std::uint64_t> several_roots_;
};

}  // namespace gale::engine
