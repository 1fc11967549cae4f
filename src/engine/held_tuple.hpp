#pragma once

#include <atomic>
#include <memory>
#include <string_view>

#include "base/clock.hpp"
#include "engine/mailbox.hpp"
#include "engine/records.hpp"
#include "gale/held.hpp"

namespace gale::engine {

/// What a `Held` points to. The copy of its record follows it in memory.
class HeldTuple {
 public:
  struct Deleter {
    void operator()(HeldTuple* held) const;
  };
  using Pointer = std::unique_ptr<HeldTuple, Deleter>;

  static Pointer copy_of(std::string_view record, const detail::Schema& schema, TaskId source,
                         Task& holder);

  Anchors anchors() const { return Anchors::of_record(record()); }

  Task* const task;
  const std::shared_ptr<Mailbox> mailbox;  // the way home, which outlives the executor
  const Tuple tuple;
  std::uint64_t children = 0;
  std::atomic<bool> expired{false};
  std::atomic<bool> answer_is_posted{false};

 private:
  friend class HeldList;

  HeldTuple(Task& holder, const detail::Schema& schema, TaskId source, std::size_t body_offset);
  const char* record() const { return reinterpret_cast<const char*>(this + 1); }

  TimePoint deadline_;
  HeldTuple* previous_ = nullptr;
  HeldTuple* next_ = nullptr;
};

/// The tuples that an executor's tasks hold and that have not failed, oldest first. All have the
/// same timeout, so that is also the order of their deadlines. It owns none of them.
class HeldList {
 public:
  bool empty() const { return first_ == nullptr; }
  HeldTuple& oldest() const { return *first_; }
  TimePoint next_deadline() const { return empty() ? kNever : first_->deadline_; }

  void append(HeldTuple& tuple, TimePoint deadline);
  void remove(HeldTuple& tuple);

 private:
  HeldTuple* first_ = nullptr;
  HeldTuple* last_ = nullptr;
};

}  // namespace gale::engine
