#pragma once

// The inlined emit path. It serves the usual case: a stream with one subscriber that takes tuples
// in turn or by one key, and at most one anchor. All else goes to `emit_general`, in src/engine/.

#include <array>
#include <cstdint>
#include <span>

#include "gale/detail/lane_writer.hpp"
#include "gale/detail/ledger_slots.hpp"
#include "gale/detail/staging.hpp"
#include "gale/metrics.hpp"

namespace gale {
class Held;
}

namespace gale::detail {

/// Keys fall into a fixed number of groups, and each task serves a range of groups.
inline constexpr unsigned kKeyGroupBits = 15;

/// The same in every process. Equal numbers hash alike, be they integers or reals.
std::uint64_t hash_key(Cell key);
/// `hash_key` of a string or of bytes.
std::uint64_t hash_text(std::string_view text);

inline std::uint32_t task_of_key(std::uint64_t hash, std::uint32_t tasks) {
  return static_cast<std::uint32_t>(((hash >> (64 - kKeyGroupBits)) * tasks) >> kKeyGroupBits);
}

struct Target {
  LaneWriter* lane;
  TaskId task;
  std::uint16_t offset;  // of the task within its executor
};

/// The part of a subscription that picks a target without a call.
struct Picker {
  const Target* targets = nullptr;
  std::uint32_t count = 0;
  std::uint32_t turn = 0;
  std::int32_t key_field = -1;  // none: the targets take turns

  const Target& next_in_turn() {
    turn = turn + 1 < count ? turn + 1 : 0;
    return targets[turn];
  }
};

/// The number of values, and the types of as many as fit, in one word.
inline constexpr unsigned kShapeCountBits = 16;
inline constexpr std::size_t kShapeTypes = (64 - kShapeCountBits) / kTypeBits;

constexpr std::uint64_t shape_bits(std::size_t index, unsigned bits) {
  return index < kShapeTypes ? std::uint64_t{bits} << (kShapeCountBits + index * kTypeBits) : 0;
}

template <std::size_t N>
[[gnu::always_inline]] inline std::uint64_t shape_of(std::span<const Cell, N> cells) {
  const std::size_t count = cells.size();
  std::uint64_t shape = count;
#pragma GCC unroll 8
  for (std::size_t i = 0; i < count; ++i) {
    shape |= shape_bits(i, static_cast<unsigned>(cells[i].type));
  }
  return shape;
}

/// One stream of one task.
struct Outlet {
  // By default no tuple has this shape, so none takes the inlined path.
  std::uint64_t shape = 1;
  std::uint64_t shape_mask = 0;
  Picker* picker = nullptr;
  std::uint32_t stream = 0;
};

/// One task.
struct Port {
  std::uint64_t new_edge() {
    seed += 0xa0761d6478bd642f;
    const auto product = static_cast<__uint128_t>(seed) * (seed ^ 0xe7037ed1a0b428db);
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
  }

  std::uint64_t seed = 0;
  std::uint64_t root = 0;      // of the tuple in `execute`; 0 if it is in no tree
  std::uint64_t children = 0;  // XOR of the edge ids anchored to that tuple
  LedgerSlots* ledger = nullptr;
  std::uint16_t offset = 0;  // of the task within its executor
  Counter emitted;
  Counter untracked;  // of those, outside every tree by choice
};

/// The task that may take the inlined path on this thread: a spout in `next`, or a bolt in
/// `execute` whose input has at most one root and is not held or answered.
extern constinit thread_local Port* running_port;

/// Where an `Output` sends.
struct Address {
  Port* port;
  Outlet* outlet;
  TaskId direct_task;  // 0: the subscribers' groupings choose
};

enum class Tie : std::uint8_t { none, input, held, new_tree };

struct Anchoring {
  Tie tie;
  MessageId message = 0;
  std::span<const Held* const> held = {};
};

void emit_general(const Address& address, const Anchoring& anchoring, std::span<const Cell> cells);

struct Room {
  const Target* target;
  char* at;
};

/// Waits for credit at `wanted`, or finds another target if the grouping allows.
Room make_room(const Address& address, const Target& wanted, std::size_t size);

/// Larger records take the general path, which enforces the limit.
inline constexpr std::size_t kMaxInlinedRecord = kMaxTupleBytes;

template <Tie kTie, std::size_t N>
[[gnu::always_inline]] inline bool try_emit(const Address& address, MessageId message,
                                            std::span<const Cell, N> cells) {
  Port& port = *address.port;
  const Outlet& outlet = *address.outlet;
  if ((shape_of(cells) & outlet.shape_mask) != outlet.shape) return false;
  if (running_port != &port || address.direct_task != 0) return false;
  if (kTie == Tie::new_tree && !port.ledger->has_vacancy()) return false;

  const bool tracked = kTie == Tie::new_tree || (kTie == Tie::input && port.root != 0);
  const std::size_t size = record_size(tracked ? 1 : 0, body_size(cells));
  if (size > kMaxInlinedRecord) return false;

  Picker& picker = *outlet.picker;
  Room room{};
  if (picker.key_field < 0) {
    room.target = &picker.next_in_turn();
  } else if constexpr (N != 0) {
    const Cell key = cells[N == 1 ? 0 : picker.key_field];
    const std::uint64_t hash = key.type == Type::string ? hash_text(key.bytes) : hash_key(key);
    room.target = &picker.targets[task_of_key(hash, picker.count)];
  } else {
    return false;
  }
  room.at = room.target->lane->try_reserve(size);
  if (room.at == nullptr) [[unlikely]] {
    room = make_room(address, *room.target, size);
  }

  const Target target = *room.target;
  const Header header{static_cast<std::uint32_t>(size), port.offset, target.offset,
                      (tracked ? 1U << kStreamBits : 0) | outlet.stream};
  port.emitted.add();
  if (kTie == Tie::none) port.untracked.add();
  if (tracked) {
    const std::uint64_t edge = port.new_edge();
    if (kTie == Tie::input) port.children ^= edge;
    const std::uint64_t root =
        kTie == Tie::input ? port.root : port.ledger->open(edge, message, port.offset);
    store(room.at + sizeof header, Anchor{root, edge});
  }
  store(room.at, header);
  pack_body(room.at + body_offset(tracked ? 1 : 0), cells);
  target.lane->commit(room.at + size);
  return true;
}

template <Tie kTie, class... Staged>
[[gnu::always_inline]] inline void emit_staged(const Address& address, const Anchoring& anchoring,
                                               const Staged&... staged) {
  using Cells = std::array<Cell, sizeof...(Staged)>;
  if constexpr (kTie != Tie::held) {
    const Cells cells{to_cell(staged)...};
    if (try_emit<kTie>(address, anchoring.message, std::span(cells))) [[likely]] {
      return;
    }
  }
  // Copies, so that on the inlined path nothing has its address taken.
  emit_general(address, Anchoring(anchoring), Cells{to_cell(staged)...});
}

template <Tie kTie, class... Ts>
[[gnu::always_inline]] inline void emit(const Address& address, MessageId message,
                                        std::span<const Held* const> held, const Ts&... values) {
  const Anchoring anchoring{kTie, message, held};
  if constexpr (WholeRow<Ts...>) {
    emit_general(address, anchoring, Row(values...).cells());
  } else {
    emit_staged<kTie>(address, anchoring, stage(values)...);
  }
}

/// The address of another stream of the same task. Throws `Error` if it is not declared.
Address stream_address(const Address& address, std::string_view stream);
Address direct_address(const Address& address, TaskId task);

}  // namespace gale::detail
