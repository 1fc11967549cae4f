#include "engine/fabric.hpp"

#include <algorithm>
#include <bit>

namespace gale::engine {
namespace {

// A writer's lanes share these budgets, so that a wide fan-out costs no more than a narrow one.
constexpr std::size_t kOpenChunkBytes = 128 << 10;
constexpr std::int64_t kQueuedBytes = 2 << 20;
constexpr std::int64_t kLeastMaxWindow = 32 << 10;
constexpr std::int64_t kMostMaxWindow = 1 << 20;

}  // namespace

LaneId lane_id(LaneKind kind, std::size_t from, std::size_t to) {
  return {kind, static_cast<std::uint32_t>(from), static_cast<std::uint32_t>(to)};
}

void Fabric::Station::nudge_readers(std::size_t most) {
  written.clear();
  for (const LaneEnd& output : outputs) {
    if (output.lane->settle()) written.push_back(output.lane);
  }
  if (written.size() <= most) std::ranges::for_each(written, &Lane::ring_reader);
}

Fabric::Fabric(const Plan& plan)
    : plan_(plan), loop_pressure_(plan.components().size(), [this] { ring_loops(); }) {
  const std::size_t executors = plan.tasks().executors().size();
  for (std::size_t executor = 0; executor < executors; ++executor) {
    if (plan.is_local(executor)) executors_[executor] = std::make_unique<Station>();
  }
  for (std::size_t worker = 0; worker < plan.workers(); ++worker) {
    if (worker != plan.self()) links_[worker] = std::make_unique<Station>();
  }
  for (std::size_t executor = 0; executor < executors; ++executor) connect_tuple_lanes(executor);
  if (!plan.settings().tracking()) return;
  for (const std::size_t owner : plan.ledger_owners()) connect_ack_lanes(owner);
}

std::int64_t Fabric::max_window(std::size_t writer) const {
  const auto fan_out = static_cast<std::int64_t>(plan_.component(writer).fan_out);
  return std::clamp(kQueuedBytes / fan_out, kLeastMaxWindow, kMostMaxWindow);
}

void Fabric::connect_tuple_lanes(std::size_t executor) {
  const std::size_t component = plan_.component_index(executor);
  for (const std::size_t subscriber : plan_.graph().subscribers(component)) {
    const bool blocks = !plan_.graph().is_back_edge(component, subscriber);
    for (const std::size_t reader : plan_.executors_of(subscriber)) {
      connect(lane_id(LaneKind::tuples, executor, reader), plan_.components()[component].fan_out,
              blocks);
    }
  }
}

void Fabric::connect_ack_lanes(std::size_t owner) {
  const std::size_t source = plan_.component_index(owner);
  const std::size_t ledgers = plan_.ledger_owners().size();
  for (std::size_t bolt = 0; bolt < plan_.components().size(); ++bolt) {
    if (!plan_.graph().reaches(source, bolt)) continue;
    for (const std::size_t executor : plan_.executors_of(bolt)) {
      connect(lane_id(LaneKind::acks, executor, owner), ledgers * 8, false);
    }
  }
  for (std::size_t worker = 0; worker < plan_.workers(); ++worker) {
    connect(lane_id(LaneKind::alarms, worker, owner), kOpenChunkBytes, false);
  }
}

void Fabric::connect(LaneId id, std::size_t fan_out, bool blocks) {
  const bool is_alarm = id.kind == LaneKind::alarms;
  const std::size_t from_worker = is_alarm ? id.from : plan_.worker_of(id.from);
  const bool starts_here = from_worker == plan_.self();
  const bool ends_here = plan_.is_local(id.to);
  if (!starts_here && !ends_here) return;

  Station* writer = &watchdog_;
  if (!starts_here) writer = &link(from_worker);
  if (starts_here && !is_alarm) writer = &executor(id.from);
  Station& reader = ends_here ? executor(id.to) : link(plan_.worker_of(id.to));
  Bell& writers_bell = blocks ? writer->credit_bell : writer->bell;

  lanes_.push_back(std::make_unique<Lane>(Lane::Setup{
      .pool = &writer->pool,
      .chunk_bytes = std::clamp(std::bit_floor(kOpenChunkBytes / fan_out), ChunkPool::kSmallest,
                                ChunkPool::kLargest),
      .reader = ends_here ? &reader.bell : &transport_bell_,
      .writer = starts_here ? &writers_bell : &transport_bell_,
      .first_grant = id.kind == LaneKind::tuples ? kFirstGrant : Lane::kUnlimited,
  }));
  writer->outputs.push_back({id, lanes_.back().get()});
  reader.inputs.push_back({id, lanes_.back().get()});
}

void Fabric::ring_loops() {
  for (const auto& [index, station] : executors_) {
    if (plan_.component(index).loop) station->bell.ring();
  }
  transport_bell_.ring();
}

}  // namespace gale::engine
