#pragma once

#include <vector>

#include "engine/fabric.hpp"
#include "engine/records.hpp"

namespace gale::engine {

/// Sends one thread's acks and failures to the ledgers that own the trees.
class AckSender {
 public:
  AckSender(const Plan& plan, const Fabric::Station& station);

  /// Keeps the ack back, to fold it with later ones of the same tree, until `flush`.
  void fold(std::uint64_t root, std::uint64_t bits) {
    flush_unless(root);
    root_ = root;
    bits_ ^= bits;
  }

  /// An ack may wait for another tuple of its own tree: that delays nothing.
  void flush_unless(std::uint64_t root) {
    if (root != root_) flush();
  }

  void flush() {
    if (root_ == 0) return;
    Lane& lane = *lanes_[roots_.ledger_of(root_)];
    char* const at = lane.reserve(Verdict::kAckSize);
    Verdict{Verdict::kAckSize, std::exchange(root_, 0), std::exchange(bits_, 0)}.write(at);
    lane.commit(at + Verdict::kAckSize);
  }

  /// Acks a tuple, whose own emits' edge ids XOR to `children`, at once.
  void ack(Anchors anchors, std::uint64_t children);
  void fail(std::uint64_t root, const Failure& failure);
  void fail(Anchors anchors, const Failure& failure);

 private:
  RootLayout roots_;
  std::vector<Lane*> lanes_;  // by ledger; null for one whose trees cannot come here
  std::uint64_t root_ = 0;
  std::uint64_t bits_ = 0;
};

}  // namespace gale::engine
