#include "engine/ack_sender.hpp"

#include <algorithm>

namespace gale::engine {

AckSender::AckSender(const Plan& plan, const Fabric::Station& station)
    : roots_(plan.roots()), lanes_(plan.ledger_owners().size()) {
  const auto& owners = plan.ledger_owners();
  for (const auto& [id, lane] : station.outputs) {
    if (id.kind == LaneKind::tuples) continue;
    lanes_[std::ranges::lower_bound(owners, id.to) - owners.begin()] = lane;
  }
}

void AckSender::ack(Anchors anchors, std::uint64_t children) {
  for (std::size_t i = 0; i < anchors.size(); ++i)
    fold(anchors[i].root, anchors[i].edge ^ children);
  flush();
}

void AckSender::fail(std::uint64_t root, const Failure& failure) {
  write_failure(*lanes_[roots_.ledger_of(root)], root, failure);
}

void AckSender::fail(Anchors anchors, const Failure& failure) {
  for (std::size_t i = 0; i < anchors.size(); ++i) fail(anchors[i].root, failure);
}

}  // namespace gale::engine
