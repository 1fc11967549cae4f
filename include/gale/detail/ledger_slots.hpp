#pragma once

// The part of the ack ledger that a spout's `emit` inlines. The rest is in src/engine/ledger.hpp.

#include <cstdint>
#include <vector>

#include "gale/basics.hpp"

namespace gale::detail {

class LedgerSlots {
 public:
  bool has_vacancy() const { return vacant_ != kNoSlot; }

  /// Starts a tree whose first tuples' edge ids XOR to `edges`, and returns its root id.
  std::uint64_t open(std::uint64_t edges, MessageId message, std::uint32_t task) {
    Slot& slot = slots_[vacant_];
    vacant_ = slot.next_vacant;
    slot.pending = edges;
    slot.message = message;
    slot.task = task;
    slot.next_vacant = kInUse;
    ++open_trees_;
    return slot.root;
  }

 protected:
  static constexpr std::uint32_t kNoSlot = 0xffffffff;
  static constexpr std::uint32_t kInUse = 0xfffffffe;

  struct Slot {
    std::uint64_t root = 0;
    std::uint64_t pending = 0;  // XOR of the edge ids that are not yet acked
    MessageId message = 0;
    std::uint32_t task = 0;
    std::uint32_t next_vacant = kNoSlot;
  };

  std::vector<Slot> slots_;
  std::uint32_t vacant_ = kNoSlot;
  std::size_t open_trees_ = 0;
};

}  // namespace gale::detail
