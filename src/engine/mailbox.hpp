#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <vector>

#include "gale/context.hpp"
#include "gale/detail/lane_writer.hpp"

namespace gale::engine {

class Task;

/// How other threads reach an executor. It may outlive the executor, and then drops what it gets.
class Mailbox {
 public:
  /// Threads that post faster than the task can follow wait here.
  static constexpr std::size_t kCapacity = 1 << 16;

  struct Letter {
    Task* task;  // whose code it is; null for the engine's own
    Callback callback;
  };

  explicit Mailbox(detail::BellPush& bell) : bell_(&bell) {}

  void post(Letter letter);
  void post_when_there_is_room(Letter letter);

  /// Has the executor end its batch of tuples early.
  void call_attention() { attention_.store(true, std::memory_order_relaxed); }
  bool wants_attention() const { return attention_.load(std::memory_order_relaxed); }

  /// For the executor.
  std::vector<Letter> take();
  void close();

 private:
  void deliver(std::unique_lock<std::mutex>& lock, Letter letter);

  alignas(detail::kCacheLine) std::atomic<bool> attention_{false};
  alignas(detail::kCacheLine) std::mutex mutex_;
  std::condition_variable emptied_;
  detail::BellPush* bell_;  // null once closed
  std::vector<Letter> letters_;
};

}  // namespace gale::engine
