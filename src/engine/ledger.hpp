#pragma once

#include <cstdint>
#include <vector>

#include "engine/plan.hpp"
#include "engine/records.hpp"
#include "gale/detail/ledger_slots.hpp"

namespace gale::engine {

/// The open trees of one executor. Each edge id of a tree is XORed in twice, once when its tuple
/// is emitted and once when it is acked, so the sum is zero when all is done.
///
/// The ledger calls nobody: ended trees wait in a list, so it can be fed from inside an emit.
class Ledger : public detail::LedgerSlots {
 public:
  static constexpr std::size_t kBytesPerTree = sizeof(Slot);
  static constexpr std::size_t kMaxTrees = std::size_t{1} << RootLayout::kSlotBits;

  struct Ended {
    MessageId message;
    std::uint32_t task;
    std::uint32_t failure;  // 0 for an ack, else its position in `failures`, from 1
  };

  struct Endings {
    std::vector<Ended> trees;
    std::vector<Failure> failures;
  };

  /// `seed` gives the generations, so that an ack from a former life matches no tree.
  Ledger(RootLayout layout, std::size_t index, std::uint64_t seed);

  std::size_t open_trees() const { return open_trees_; }
  /// Open, or ended without their spout having heard yet.
  std::size_t pending_trees() const { return open_trees_ + endings_.trees.size(); }
  /// Adds slots, unless it has `kMaxTrees`.
  void grow();

  /// Both ignore a tree that has ended.
  void ack(std::uint64_t root, std::uint64_t bits) {
    Slot* const slot = find(root);
    if (slot == nullptr) return;
    slot->pending ^= bits;
    if (slot->pending == 0) close(*slot, 0);
  }
  void fail(std::uint64_t root, Failure failure);
  void fail_all(Failure failure);
  /// For a tuple that is not tracked, yet is owed a callback.
  void end_at_once(MessageId message, std::uint32_t task) {
    endings_.trees.push_back({message, task, 0});
  }

  /// Applies all that has arrived in a lane of acks, and returns the number of records.
  std::size_t absorb(Lane& lane, const Plan& plan);

  bool has_endings() const { return !endings_.trees.empty(); }
  /// Swaps, so that the buffers are used again.
  void take_endings(Endings& into);

 private:
  Slot* find(std::uint64_t root) {
    const std::uint32_t index = RootLayout::slot_of(root);
    if (index >= slots_.size()) return nullptr;
    Slot& slot = slots_[index];
    return slot.root == root && slot.next_vacant == kInUse ? &slot : nullptr;
  }

  void close(Slot& slot, std::uint32_t failure) {
    endings_.trees.push_back({slot.message, slot.task, failure});
    slot.next_vacant = std::exchange(vacant_, RootLayout::slot_of(slot.root));
    slot.root += generation_step_;
    if (slot.root < generation_step_) slot.root += generation_step_;  // a root is never 0
    --open_trees_;
  }

  std::uint32_t add(Failure failure);

  RootLayout layout_;
  std::size_t index_;
  std::uint64_t first_generation_;
  std::uint64_t generation_step_;
  Endings endings_;
};

}  // namespace gale::engine
