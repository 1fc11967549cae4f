#include "engine/emitter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"

namespace gale::engine {
namespace {

constexpr std::int64_t kMostSoftLimit = 256 << 10;

[[noreturn]] void refuse(const Emission& emission, std::string_view fault) {
  throw Error(fmt::format("an emit on stream '{}' of '{}' {}", emission.schema.stream,
                          emission.schema.component, fault));
}

}  // namespace

Emitter::Emitter(Host& host, std::size_t executor, Wait wait)
    : host_(host),
      executor_(executor),
      component_(host.plan().component(executor)),
      wait_(std::move(wait)),
      routes_(component_.schemas.size()) {
  const Plan& plan = host.plan();
  for (const auto& [id, lane] : host.fabric().executor(executor).outputs) {
    if (id.kind == LaneKind::tuples &&
        plan.graph().is_back_edge(plan.component_index(executor), plan.component_index(id.to))) {
      back_lanes_.push_back(lane);
    }
  }
  lane_share_ = plan.settings().loop_max_bytes / std::max<std::int64_t>(1, std::ssize(back_lanes_));
  soft_limit_ = std::min(kMostSoftLimit, lane_share_ / 16);
}

void Emitter::connect() {
  const Plan& plan = host_.plan();
  const model::Component& source = *component_.spec;
  for (const std::size_t subscriber : plan.graph().subscribers(plan.component_index(executor_))) {
    const model::Component& bolt = *plan.components()[subscriber].spec;
    for (std::size_t index = 0; index < bolt.inputs.size(); ++index) {
      const model::Input& input = bolt.inputs[index];
      if (input.component != source.id) continue;
      const bool is_custom = input.grouping == model::GroupingKind::custom;
      routes_[source.find_stream(input.stream) - source.streams.data()].emplace_back(
          plan, host_.fabric().executor(executor_), executor_, subscriber, input,
          is_custom ? &host_.blueprint().groupings.at({bolt.id, index}) : nullptr);
    }
  }
}

bool Emitter::is_subscribed(std::size_t stream) const { return !routes_[stream].empty(); }

detail::Outlet Emitter::outlet(std::size_t stream) {
  const detail::Outlet general{.stream = static_cast<std::uint32_t>(stream)};
  auto& routes = routes_[stream];
  const bool is_watched = component_.settings.debug || host_.tap();
  if (routes.size() != 1 || !routes.front().can_inline() || is_watched) return general;

  const std::vector<Field>& fields = component_.schemas[stream].fields;
  detail::Outlet inlined{.shape = fields.size(),
                         .shape_mask = (1U << detail::kShapeCountBits) - 1,
                         .picker = &routes.front(),
                         .stream = general.stream};
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::optional<Type> type = fields[i].type;
    if (!type) continue;
    if (i >= detail::kShapeTypes) return general;
    inlined.shape |= detail::shape_bits(i, static_cast<unsigned>(*type));
    inlined.shape_mask |= detail::shape_bits(i, (1U << detail::kTypeBits) - 1);
  }
  return inlined;
}

void Emitter::check_values(const Emission& emission) const {
  const std::vector<Field>& fields = emission.schema.fields;
  if (emission.cells.size() != emission.schema.size) {
    refuse(emission,
           fmt::format("has {} values, but the stream's fields are ({})", emission.cells.size(),
                       fmt::join(component_.spec->streams[emission.stream].field_names(), ", ")));
  }
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const Cell cell = emission.cells[i];
    const Type declared = fields[i].type.value_or(cell.type);
    if (declared != cell.type && (declared != Type::real || cell.type != Type::integer)) {
      refuse(emission, fmt::format("has a value of type {} for field '{}', which is declared {}",
                                   name_of(cell.type), fields[i].name, name_of(declared)));
    }
    bytes += cell.bytes.size();
  }
  if (bytes > kMaxTupleBytes) {
    refuse(emission, fmt::format("has {} bytes, over the limit of {} for a tuple",
                                 format_count(bytes), format_bytes(kMaxTupleBytes)));
  }
}

void Emitter::route(const Emission& emission) {
  check_values(emission);
  deliveries_.clear();
  auto& routes = routes_[emission.stream];
  if (routes.empty() || host_.tap()) return;

  const bool is_direct = emission.direct_task != 0;
  if (is_direct != routes.front().is_direct()) {
    refuse(emission, is_direct
                         ? "names a task, but the subscribers' grouping is not direct"
                         : "names no task, but the subscribers' grouping is direct; use to()");
  }
  for (Route& route : routes) route.choose(emission, deliveries_);
  if (is_direct && deliveries_.empty()) {
    refuse(emission, fmt::format("names task {}, which does not subscribe", emission.direct_task));
  }
}

bool Emitter::deliver(const Emission& emission, detail::Port& port,
                      std::span<const Parent> parents) {
  const std::size_t body_bytes = detail::body_size(emission.cells);
  bool delivered_all = true;
  for (const auto& [route, target] : deliveries_) {
    // Even a copy that is refused gets its edge, so that its trees can never be acked.
    draw_anchors(port, parents);
    if (route->is_back_edge() && !admit_to_loop(lane_of(*target))) {
      delivered_all = false;
      continue;
    }
    const std::size_t size = detail::record_size(anchors_.size(), body_bytes);
    detail::Room room{target, target->lane->try_reserve(size)};
    if (room.at == nullptr) room = make_room(*route, *target, size);

    const auto anchors = static_cast<std::uint32_t>(anchors_.size());
    store(room.at, Header{static_cast<std::uint32_t>(size), port.offset, room.target->offset,
                          anchors << detail::kStreamBits | emission.stream});
    for (std::size_t i = 0; i < anchors; ++i) store(room.at + detail::body_offset(i), anchors_[i]);
    detail::pack_body(room.at + detail::body_offset(anchors), emission.cells);
    room.target->lane->commit(room.at + size);
  }
  return delivered_all;
}

// Each parent gives the new tuple one edge, which counts in each of the parent's trees.
void Emitter::draw_anchors(detail::Port& port, std::span<const Parent> parents) {
  anchors_.clear();
  for (const Parent& parent : parents) {
    const std::uint64_t edge = port.new_edge();
    *parent.children ^= edge;
    for (std::size_t i = 0; i < parent.anchors.size(); ++i) {
      anchors_.push_back({parent.anchors[i].root, edge});
    }
  }
  if (parents.size() < 2) return;

  // A tree must appear once: in an even number of entries, an ack's children would cancel out.
  std::ranges::sort(anchors_, {}, &Anchor::root);
  std::size_t kept = 0;
  for (const Anchor anchor : anchors_) {
    if (kept > 0 && anchors_[kept - 1].root == anchor.root) {
      anchors_[kept - 1].edge ^= anchor.edge;
    } else {
      anchors_[kept++] = anchor;
    }
  }
  anchors_.resize(kept);
}

detail::Room Emitter::make_room(Route& route, const Target& wanted, std::size_t size) {
  const Target* target = route.is_back_edge() ? &wanted : route.find_credit(wanted);
  if (target == nullptr) {
    wait_([&] {
      target = route.find_credit(wanted);
      return target != nullptr;
    });
  }
  return {target, lane_of(*target).reserve(size)};
}

bool Emitter::admit_to_loop(Lane& lane) {
  const std::int64_t overdraft = -lane.credit();
  if (overdraft > soft_limit_ && !std::exchange(complaining_, true)) {
    host_.fabric().loop_pressure().complain(component_.loop.value(), true);
  }
  if (overdraft < lane_share_) return true;
  std::int64_t total = 0;
  for (const Lane* back_lane : back_lanes_) total -= std::min<std::int64_t>(back_lane->credit(), 0);
  return total < component_.settings.loop_max_bytes;
}

void Emitter::review_loop_pressure() {
  if (!complaining_) return;
  for (Lane* lane : back_lanes_) {
    lane->ask_for_credit();
    if (-lane->credit() > soft_limit_ / 2) return;
  }
  complaining_ = false;
  host_.fabric().loop_pressure().complain(component_.loop.value(), false);
}

void Emitter::send_marker(const Marker& marker) {
  for (const auto& [id, lane] : host_.fabric().executor(executor_).outputs) {
    if (id.kind != LaneKind::tuples) continue;
    lane->write(detail::bytes_of(marker));
    lane->ring_reader();
  }
}

}  // namespace gale::engine
