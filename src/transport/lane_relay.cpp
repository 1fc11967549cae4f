#include "transport/lane_relay.hpp"

#include "gale/detail/record.hpp"
#include "transport/wire.hpp"

namespace gale::transport {
namespace {

using detail::bytes_of;
using detail::load;
using engine::LaneId;
using engine::LaneKind;

// Enough to keep the socket busy. More would only put acks and heartbeats behind it.
constexpr std::size_t kMaxUnsentBytes = 256 << 10;

}  // namespace

LaneRelay::LaneRelay(engine::Fabric::Station& station) : station_(station) {
  for (const auto& [id, lane] : station.inputs) leaving_.emplace(id, End{lane});
  for (const auto& [id, lane] : station.outputs) arriving_.emplace(id, End{lane});
}

void LaneRelay::on_new_connection() {
  for (auto& [id, end] : leaving_) end = {end.lane, end.lane->consumed()};
  for (auto& [id, end] : arriving_) end = {end.lane, end.lane->written()};
}

std::size_t LaneRelay::pump(net::Channel& channel) {
  stalled_ = channel.unsent_bytes() >= kMaxUnsentBytes;
  if (stalled_) return 0;
  queue_credits(channel);

  const auto& lanes = station_.inputs;
  std::size_t bytes = 0;
  for (std::size_t visited = 0; visited < lanes.size() && !stalled_; ++visited) {
    const auto& [id, lane] = lanes[next_lane_];
    next_lane_ = next_lane_ + 1 < lanes.size() ? next_lane_ + 1 : 0;
    for (std::string_view records; !stalled_ && !(records = lane->peek()).empty();) {
      channel.queue({bytes_of(FrameKind::records), bytes_of(id), records});
      lane->consume(records.size());
      bytes += records.size();
      stalled_ = channel.unsent_bytes() >= kMaxUnsentBytes;
    }
  }
  return bytes;
}

void LaneRelay::queue_credits(net::Channel& channel) {
  credits_.clear();
  for (auto& [id, end] : arriving_) {
    if (id.kind != LaneKind::tuples) break;  // those sort first
    end.lane->ask_for_credit();
    const std::int64_t granted = end.lane->granted();
    if (std::exchange(end.granted_told, granted) == granted) continue;
    credits_ += bytes_of(Credit{granted - end.origin, id});
  }
  if (!credits_.empty()) channel.queue({bytes_of(FrameKind::credits), credits_});
}

bool LaneRelay::on_records(std::string_view frame) {
  if (frame.size() <= sizeof(LaneId)) return false;
  const auto found = arriving_.find(load<LaneId>(frame.data()));
  if (found == arriving_.end()) return false;
  found->second.lane->write(frame.substr(sizeof(LaneId)));
  return true;
}

bool LaneRelay::on_credits(std::string_view frame) {
  for (; frame.size() >= sizeof(Credit); frame.remove_prefix(sizeof(Credit))) {
    const auto credit = load<Credit>(frame.data());
    const auto found = leaving_.find(credit.lane);
    if (found == leaving_.end() || credit.bytes > engine::Lane::kUnlimited) return false;
    found->second.lane->grant(found->second.origin + credit.bytes);
  }
  return frame.empty();
}

}  // namespace gale::transport
