#include "engine/ledger.hpp"

#include <algorithm>

namespace gale::engine {
namespace {

constexpr std::size_t kFirstSlots = 256;

}  // namespace

Ledger::Ledger(RootLayout layout, std::size_t index, std::uint64_t seed)
    : layout_(layout),
      index_(index),
      first_generation_(layout.generation_of(seed) | 1),
      generation_step_(layout.root(1, 0, 0)) {}

void Ledger::grow() {
  const std::size_t old_size = slots_.size();
  slots_.resize(std::clamp(old_size * 2, kFirstSlots, kMaxTrees));
  for (std::size_t slot = slots_.size(); slot-- > old_size;) {
    slots_[slot].root = layout_.root(first_generation_, index_, slot);
    slots_[slot].next_vacant = std::exchange(vacant_, static_cast<std::uint32_t>(slot));
  }
}

void Ledger::fail(std::uint64_t root, Failure failure) {
  if (Slot* slot = find(root)) close(*slot, add(std::move(failure)));
}

void Ledger::fail_all(Failure failure) {
  if (open_trees_ == 0) return;
  const std::uint32_t shared = add(std::move(failure));
  for (Slot& slot : slots_) {
    if (slot.next_vacant == kInUse) close(slot, shared);
  }
}

std::size_t Ledger::absorb(Lane& lane, const Plan& plan) {
  // Acks that keep coming must not keep the spout from its other work.
  constexpr std::size_t kEnough = 1 << 16;
  std::size_t count = 0;
  for (std::string_view records; count < kEnough && !(records = lane.peek()).empty();) {
    const char* const end = records.data() + records.size();
    for (const char* at = records.data(); at != end; ++count) {
      const Verdict verdict = Verdict::read(at);
      if (verdict.is_ack()) [[likely]] {
        ack(verdict.root, verdict.bits);
      } else {
        fail(verdict.root, read_failure(at, plan));
      }
      at += verdict.size;
    }
    lane.consume(records.size());
  }
  return count;
}

void Ledger::take_endings(Endings& into) {
  into.trees.clear();
  into.failures.clear();
  std::swap(into, endings_);
}

std::uint32_t Ledger::add(Failure failure) {
  endings_.failures.push_back(std::move(failure));
  return static_cast<std::uint32_t>(endings_.failures.size());
}

}  // namespace gale::engine
