#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "engine/records.hpp"

namespace gale::engine {

/// A bolt executor's part in a drain.
///
/// It passes a round's marker on once that has come through every forward lane, and completes the
/// round once it has come through the back edges too. The round was *quiet* if nothing was held
/// and no tuple came round a loop in between. A later round stands for the earlier ones, whose
/// markers may have been lost with a link.
class DrainRounds {
 public:
  struct Completed {
    std::uint64_t round;
    bool quiet;
  };

  void add_lane(bool is_back_edge) { lanes_.push_back({.is_back_edge = is_back_edge}); }

  void on_marker(std::size_t lane, const Marker& marker) {
    if (marker.round > lanes_[lane].marker.round) lanes_[lane].marker = marker;
    has_news_ = true;
  }
  void on_looped_tuple() { quiet_ = false; }

  /// Whether `marker_to_pass` or `take_completed` may have something.
  bool take_news() { return std::exchange(has_news_, false); }

  std::optional<Marker> marker_to_pass() const {
    const Marker* earliest = nullptr;
    for (const Input& lane : lanes_) {
      if (lane.is_back_edge) continue;
      if (earliest == nullptr || lane.marker.round < earliest->round) earliest = &lane.marker;
    }
    if (earliest == nullptr || earliest->round <= passed_) return std::nullopt;
    return *earliest;
  }

  void on_passed(const Marker& marker, bool holds_nothing) {
    passed_ = marker.round;
    quiet_ = holds_nothing;
  }

  std::optional<Completed> take_completed() {
    const auto is_behind = [&](const Input& lane) { return lane.marker.round < passed_; };
    if (completed_ == passed_ || std::ranges::any_of(lanes_, is_behind)) return std::nullopt;
    completed_ = passed_;
    return Completed{completed_, quiet_};
  }

 private:
  struct Input {
    Marker marker;
    bool is_back_edge;
  };

  std::vector<Input> lanes_;
  std::uint64_t passed_ = 0;
  std::uint64_t completed_ = 0;
  bool quiet_ = false;
  bool has_news_ = false;
};

}  // namespace gale::engine
