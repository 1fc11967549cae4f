#include "engine/mailbox.hpp"

#include <utility>

namespace gale::engine {

void Mailbox::post(Letter letter) {
  std::unique_lock lock(mutex_);
  deliver(lock, std::move(letter));
}

void Mailbox::post_when_there_is_room(Letter letter) {
  std::unique_lock lock(mutex_);
  emptied_.wait(lock, [&] { return letters_.size() < kCapacity; });
  deliver(lock, std::move(letter));
}

void Mailbox::deliver(std::unique_lock<std::mutex>& lock, Letter letter) {
  if (bell_ != nullptr) {
    letters_.push_back(std::move(letter));
    call_attention();
    bell_->ring();
  }
  lock.unlock();  // a dropped letter may own a `Held`, which posts as it dies
}

std::vector<Mailbox::Letter> Mailbox::take() {
  if (!wants_attention()) return {};
  const std::scoped_lock lock(mutex_);
  attention_.store(false, std::memory_order_relaxed);
  emptied_.notify_all();
  return std::exchange(letters_, {});
}

void Mailbox::close() {
  std::vector<Letter> unread;  // dies after the lock is released
  const std::scoped_lock lock(mutex_);
  bell_ = nullptr;
  unread.swap(letters_);
  emptied_.notify_all();
}

}  // namespace gale::engine
