// The part of BoltExecutor that ties emits to inputs, and answers inputs.

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "engine/bolt_executor.hpp"

namespace gale::engine {

void BoltExecutor::emit(Task& task, const Emission& emission, const detail::Anchoring& anchoring) {
  if (closing_) throw Error("cannot emit from close(): nobody is left to receive; use finish()");
  parents_.clear();
  if (anchoring.tie == detail::Tie::input) {
    require_open_input(task, "emit()");
    parents_.push_back({Anchors::of_record(input_.record),
                        input_.held != nullptr ? &input_.held->children : &task.children});
  }
  if (anchoring.tie == detail::Tie::held && anchoring.held.empty()) {
    throw Error("emit() was given no anchors; to emit outside every tree, say emit_unanchored()");
  }
  std::size_t trees = 0;
  for (const Held* held : anchoring.held) {
    HeldTuple& tuple = held->unanswered("anchor an emit to");
    if (tuple.mailbox != mailbox()) throw Error("cannot anchor an emit to another executor's Held");
    parents_.push_back({tuple.anchors(), &tuple.children});
    trees += tuple.anchors().size();
  }
  if (trees > Emitter::kMaxAnchors) {
    throw Error(fmt::format("an emit is anchored in {} trees, over the limit of {}",
                            format_count(trees), format_count(Emitter::kMaxAnchors)));
  }

  emitter().route(emission);
  if (observe(task, emission, anchoring, parents_)) return;
  if (emitter().deliver(emission, task, parents_)) return;

  const Failure overflow =
      task.failure(Failure::Cause::loop_overflow,
                   fmt::format("over {} is queued on its back edges (gale.loop.max.bytes)",
                               format_bytes(component().settings.loop_max_bytes)));
  for (const Parent& parent : parents_) acks_.fail(parent.anchors, overflow);
  if (task.dropped.value() == 0) task.log().warn(to_string(overflow));
  task.dropped.add();
  host().note_failure([&] { return "a tuple was dropped: " + to_string(overflow); });
}

void BoltExecutor::require_open_input(const Task& task, std::string_view action) const {
  if (executing_.load(std::memory_order_relaxed) != &task) {
    throw Error(
        fmt::format("{} has no input outside execute(); anchor an emit to a Held, or say "
                    "emit_unanchored()",
                    action));
  }
  if (input_.answer) {
    throw Error(
        fmt::format("{} came after the input was {}: emit first, then answer, and answer once",
                    action, input_.answer->cause ? "failed" : "acked"));
  }
}

Held BoltExecutor::hold_input(Task& task) {
  require_open_input(task, "hold()");
  if (input_.held != nullptr) throw Error("hold() was called twice for one input");
  const auto header = load<Header>(input_.record);
  HeldTuple::Pointer tuple =
      HeldTuple::copy_of({input_.record, header.size}, input_.inlet->schemas[header.stream()],
                         input_.inlet->first_source + header.source, task);
  tuple->children = task.children;
  held_.append(*tuple, held_deadline());
  input_.held = tuple.get();
  detail::running_port = nullptr;
  return Held(tuple.release());
}

void BoltExecutor::fail_input(Task& task, std::string_view reason) {
  require_open_input(task, "fail()");
  if (input_.held != nullptr) throw Error("the input is held, so fail it through its Held");
  input_.answer = {Failure::Cause::failed, std::string(reason)};
  detail::running_port = nullptr;
}

void BoltExecutor::fail_input_by_exception(Task& task) {
  const Answer threw{Failure::Cause::threw, current_error()};
  task.report_error(threw.detail);
  if (input_.held != nullptr) {
    expire(*input_.held, threw);
  } else {
    input_.answer = threw;
  }
}

void BoltExecutor::answer_input(Task& task) {
  const Anchors anchors = Anchors::of_record(input_.record);
  if (input_.held == nullptr) send(task, anchors, task.children, input_.answer.value_or(Answer()));
  input_.held = nullptr;
  input_.answer.reset();
  if (anchors.size() > 1) show_roots({nullptr, 0});
}

void BoltExecutor::answer(HeldTuple& tuple, Answer answer) {
  // Other threads may by now be freeing the tuple's neighbours in the list.
  if (closing_ || tuple.expired.load(std::memory_order_relaxed)) return;
  held_.remove(tuple);
  if (&tuple == input_.held) {
    tuple.task->children = tuple.children;
    input_.held = nullptr;
    input_.answer = std::move(answer);
  } else {
    send(*tuple.task, tuple.anchors(), tuple.children, answer);
  }
}

void BoltExecutor::send(Task& task, Anchors anchors, std::uint64_t children, const Answer& answer) {
  if (!answer.cause) return acks_.ack(anchors, children);
  const Failure failure = task.failure(*answer.cause, answer.detail);
  task.failed.add();
  acks_.fail(anchors, failure);
  host().note_failure([&] { return "a tuple failed: " + to_string(failure); });
}

void BoltExecutor::reset_timeout(HeldTuple& tuple) {
  if (closing_ || tuple.expired.load(std::memory_order_relaxed)) return;
  held_.remove(tuple);
  held_.append(tuple, held_deadline());
}

// These deadlines are on a clock that stands still while the executor is blocked.
TimePoint BoltExecutor::held_deadline() const {
  const model::Settings& settings = component().settings;
  if (!settings.timeouts_enabled) return kNever;
  return host().now() - blocked_time() + settings.message_timeout;
}

TimePoint BoltExecutor::expire_overdue(TimePoint now) {
  if (held_.next_deadline() <= now - blocked_time()) {
    const Answer timed_out{
        Failure::Cause::timed_out,
        "held for over " + format_duration(component().settings.message_timeout)};
    while (held_.next_deadline() <= now - blocked_time()) {
      HeldTuple& tuple = held_.oldest();
      tuple.answer_is_posted.load() ? reset_timeout(tuple) : expire(tuple, timed_out);
    }
  }
  return later(held_.next_deadline(), blocked_time());
}

void BoltExecutor::expire(HeldTuple& tuple, const Answer& answer) {
  held_.remove(tuple);
  tuple.expired.store(true);
  send(*tuple.task, tuple.anchors(), 0, answer);
}

void BoltExecutor::show_roots(Anchors anchors) {
  const std::scoped_lock lock(roots_mutex_);
  several_roots_.clear();
  for (std::size_t i = 0; i < anchors.size(); ++i) several_roots_.push_back(anchors[i].root);
}

std::vector<std::uint64_t> BoltExecutor::current_roots() const {
  if (const std::uint64_t root = only_root_.load(std::memory_order_relaxed)) return {root};
  const std::scoped_lock lock(roots_mutex_);
  return several_roots_;
}

}  // namespace gale::engine
