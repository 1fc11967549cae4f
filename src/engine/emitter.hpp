#pragma once

#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "engine/host.hpp"
#include "engine/route.hpp"

namespace gale::engine {

/// An executor's outgoing tuples: checks them, routes them, and writes them into lanes.
class Emitter {
 public:
  static constexpr std::size_t kMaxAnchors = 1'000'000;

  /// Blocks until its argument returns true, asking again whenever credit comes.
  using Wait = std::function<void(const std::function<bool()>&)>;

  Emitter(Host& host, std::size_t executor, Wait wait);

  /// Runs users' custom groupings, so it belongs on the executor's thread.
  void connect();

  bool is_subscribed(std::size_t stream) const;
  /// What a task needs to inline its emits on a stream.
  detail::Outlet outlet(std::size_t stream);

  /// Chooses the receivers. Throws `Error` if the tuple or the way it is sent is wrong.
  void route(const Emission& emission);
  /// Sends to those receivers. False if a full loop refused a copy.
  bool deliver(const Emission& emission, detail::Port& port, std::span<const Parent> parents);
  detail::Room make_room(Route& route, const Target& wanted, std::size_t size);

  void send_marker(const Marker& marker);
  /// Ends this executor's complaint about its loop, if its back edges have emptied enough.
  void review_loop_pressure();

 private:
  void check_values(const Emission& emission) const;
  void draw_anchors(detail::Port& port, std::span<const Parent> parents);
  bool admit_to_loop(Lane& lane);

  Host& host_;
  std::size_t executor_;
  const Plan::Component& component_;
  Wait wait_;
  std::vector<std::deque<Route>> routes_;  // by stream

  std::vector<Lane*> back_lanes_;
  std::int64_t soft_limit_ = 0;  // of each of those, past its credit
  std::int64_t lane_share_ = 0;  // of the hard limit
  bool complaining_ = false;

  std::vector<Delivery> deliveries_;
  std::vector<Anchor> anchors_;
};

}  // namespace gale::engine
