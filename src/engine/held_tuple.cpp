#include "engine/held_tuple.hpp"

#include <fmt/format.h>

#include "engine/bolt_executor.hpp"

namespace gale {
namespace engine {

HeldTuple::HeldTuple(Task& holder, const detail::Schema& schema, TaskId source,
                     std::size_t body_offset)
    : task(&holder),
      mailbox(holder.executor().mailbox()),
      tuple(schema, source, record() + body_offset) {}

HeldTuple::Pointer HeldTuple::copy_of(std::string_view record, const detail::Schema& schema,
                                      TaskId source, Task& holder) {
  char* const memory = static_cast<char*>(::operator new(sizeof(HeldTuple) + record.size()));
  record.copy(memory + sizeof(HeldTuple), record.size());
  const std::size_t body_offset = detail::body_offset(load<Header>(record.data()).anchors());
  return Pointer(new (memory) HeldTuple(holder, schema, source, body_offset));
}

void HeldTuple::Deleter::operator()(HeldTuple* held) const {
  held->~HeldTuple();
  ::operator delete(held);
}

void HeldList::append(HeldTuple& tuple, TimePoint deadline) {
  tuple.deadline_ = deadline;
  tuple.next_ = nullptr;
  tuple.previous_ = std::exchange(last_, &tuple);
  (tuple.previous_ != nullptr ? tuple.previous_->next_ : first_) = &tuple;
}

void HeldList::remove(HeldTuple& tuple) {
  (tuple.previous_ != nullptr ? tuple.previous_->next_ : first_) = tuple.next_;
  (tuple.next_ != nullptr ? tuple.next_->previous_ : last_) = tuple.previous_;
}

}  // namespace engine

namespace {

using engine::BoltExecutor;
using engine::HeldTuple;

// The task may be gone by now, so nothing of it is touched except from its own thread.
BoltExecutor* executor_if_at_home(const HeldTuple& tuple) {
  engine::Executor* const running = engine::Executor::running();
  const bool at_home = running != nullptr && running->mailbox() == tuple.mailbox;
  return at_home ? static_cast<BoltExecutor*>(running) : nullptr;
}

void answer(HeldTuple::Pointer tuple, BoltExecutor::Answer verdict) {
  if (BoltExecutor* executor = executor_if_at_home(*tuple)) {
    executor->answer(*tuple, std::move(verdict));
    return;
  }
  tuple->answer_is_posted.store(true);
  const auto mailbox = tuple->mailbox;
  mailbox->post({nullptr, [tuple = std::move(tuple), verdict = std::move(verdict)]() mutable {
                   executor_if_at_home(*tuple)->answer(*tuple, std::move(verdict));
                 }});
}

}  // namespace

HeldTuple& Held::unanswered(std::string_view action) const {
  if (tuple_ != nullptr) return *tuple_;
  throw Error(
      fmt::format("cannot {} a Held that was acked, failed or moved from: emit first, then "
                  "answer, and answer once",
                  action));
}

const Tuple& Held::tuple() const { return unanswered("read").tuple; }

bool Held::expired() const { return unanswered("read").expired.load(); }

void Held::ack() {
  unanswered("ack");
  answer(HeldTuple::Pointer(std::exchange(tuple_, nullptr)), {});
}

void Held::fail(std::string_view reason) {
  unanswered("fail");
  answer(HeldTuple::Pointer(std::exchange(tuple_, nullptr)),
         {Failure::Cause::failed, std::string(reason)});
}

void Held::drop() noexcept { answer(HeldTuple::Pointer(tuple_), {Failure::Cause::dropped}); }

void Held::reset_timeout() const {
  HeldTuple& tuple = unanswered("reset the timeout of");
  BoltExecutor* executor = executor_if_at_home(tuple);
  if (executor == nullptr) throw Error("reset_timeout() belongs on the task's thread; use post()");
  executor->reset_timeout(tuple);
}

}  // namespace gale
