#pragma once

#include <string_view>
#include <utility>

#include "gale/tuple.hpp"

namespace gale {

namespace engine {
class HeldTuple;
}

/// An input that a bolt will answer after `execute` has returned. It owns a copy of the tuple.
///
/// `ack` and `fail` consume it: any later use throws `Error`. One that is destroyed unanswered
/// fails its tuple at once. It may be read, answered and destroyed on any thread, but anchors
/// emits only on its task's.
class Held {
 public:
  Held() = default;
  explicit Held(engine::HeldTuple* tuple) : tuple_(tuple) {}
  Held(Held&& other) noexcept : tuple_(std::exchange(other.tuple_, nullptr)) {}
  Held& operator=(Held&& other) noexcept {
    Held replaced(std::move(other));
    std::swap(tuple_, replaced.tuple_);
    return *this;
  }
  ~Held() {
    if (tuple_ != nullptr) drop();
  }

  /// False once answered or moved from.
  explicit operator bool() const { return tuple_ != nullptr; }

  const Tuple& tuple() const;

  void ack();
  /// The spout gets `reason`.
  void fail(std::string_view reason);

  /// Whether the tuple has already failed: by its timeout, or because `execute` threw after
  /// holding it. Answering it then does nothing.
  bool expired() const;
  /// Starts its message timeout again. Only on its task's thread.
  void reset_timeout() const;

  /// For the engine. Throws `Error` if consumed.
  engine::HeldTuple& unanswered(std::string_view action) const;

 private:
  void drop() noexcept;

  engine::HeldTuple* tuple_ = nullptr;
};

}  // namespace gale
