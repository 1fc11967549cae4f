#pragma once

#include <array>
#include <concepts>
#include <functional>
#include <string_view>
#include <vector>

#include "gale/detail/port.hpp"
#include "gale/held.hpp"

namespace gale {

/// Thrown by a blocked `emit` when its worker stops. Let it pass.
struct Cancelled {};

namespace detail {

template <class Range>
concept HeldRange = requires(const Range& range) {
  { *range.begin() } -> std::convertible_to<const Held&>;
};

}  // namespace detail

/// A bolt's way out. It is a handle: copies stay valid as long as the task, on the task's thread.
///
/// `values` are one per field: `nullptr`, bool, numbers, strings, `Bytes`, `List`, `Map`, `Value`
/// or `ValueView`. One `Tuple` or `Spread` stands for all. An emit blocks while the receiver's
/// queue is full, and throws `Error` if the values do not match the stream.
class Output {
 public:
  explicit Output(detail::Address address) : address_(address) {}

  /// Emits anchored to the input of `execute`. Throws `Error` anywhere else.
  template <class... Ts>
    requires detail::Values<Ts...>
  [[gnu::always_inline]] void emit(const Ts&... values) const {
    detail::emit<detail::Tie::input>(address_, 0, {}, values...);
  }

  /// Emits anchored to a held tuple.
  template <class... Ts>
    requires detail::Values<Ts...>
  void emit(const Held& anchor, const Ts&... values) const {
    detail::emit<detail::Tie::held>(address_, 0, std::array{&anchor}, values...);
  }

  /// Emits into the trees of all `anchors`: a container of `Held`, or `gale::anchors(a, b)`.
  template <class... Ts>
    requires detail::Values<Ts...>
  void emit(const detail::HeldRange auto& anchors, const Ts&... values) const {
    std::vector<const Held*> held;
    if constexpr (requires { anchors.size(); }) held.reserve(anchors.size());
    for (const Held& anchor : anchors) held.push_back(&anchor);
    detail::emit<detail::Tie::held>(address_, 0, held, values...);
  }

  /// Emits outside every tree: nothing replays the tuple if it is lost.
  template <class... Ts>
    requires detail::Values<Ts...>
  [[gnu::always_inline]] void emit_unanchored(const Ts&... values) const {
    detail::emit<detail::Tie::none>(address_, 0, {}, values...);
  }

  /// The same output, for a named stream.
  [[nodiscard]] Output stream(std::string_view name) const {
    return Output(detail::stream_address(address_, name));
  }

  /// The same output, for one task of a subscriber with direct grouping.
  [[nodiscard]] Output to(TaskId task) const {
    return Output(detail::direct_address(address_, task));
  }

  /// Takes the input of `execute`, whose return then no longer acks it.
  [[nodiscard]] Held hold() const;

  /// Fails the input of `execute`, as a throw would, but without a component error.
  void fail(std::string_view reason) const;

 private:
  detail::Address address_;
};

/// Several anchors for one emit.
auto anchors(const std::same_as<Held> auto&... held) { return std::array{std::cref(held)...}; }

/// A spout's way out. See `Output` for its lifetime and for `values`.
class SpoutOutput {
 public:
  explicit SpoutOutput(detail::Address address) : address_(address) {}

  /// Starts a tree. The spout gets exactly one `ack` or `fail` with `id`.
  template <detail::Integer Id, class... Ts>
    requires detail::Values<Ts...>
  [[gnu::always_inline]] void emit(Id id, const Ts&... values) const {
    detail::emit<detail::Tie::new_tree>(address_, static_cast<MessageId>(id), {}, values...);
  }

  /// Emits with no id and no callback: nothing replays the tuple if it is lost.
  template <class... Ts>
    requires detail::Values<Ts...>
  [[gnu::always_inline]] void emit_untracked(const Ts&... values) const {
    detail::emit<detail::Tie::none>(address_, 0, {}, values...);
  }

  [[nodiscard]] SpoutOutput stream(std::string_view name) const {
    return SpoutOutput(detail::stream_address(address_, name));
  }

  [[nodiscard]] SpoutOutput to(TaskId task) const {
    return SpoutOutput(detail::direct_address(address_, task));
  }

 private:
  detail::Address address_;
};

}  // namespace gale
