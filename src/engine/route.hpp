#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/fabric.hpp"
#include "engine/records.hpp"
#include "gale/detail/port.hpp"
#include "gale/topology.hpp"

namespace gale::engine {

using detail::Target;

inline Lane& lane_of(const Target& target) { return static_cast<Lane&>(*target.lane); }

/// A tuple on its way out of a task.
struct Emission {
  const detail::Schema& schema;
  std::uint32_t stream;
  TaskId task;
  std::uint16_t task_offset;
  TaskId direct_task;
  std::span<const Cell> cells;
};

class Route;

struct Delivery {
  Route* route;
  const Target* target;
};

/// One subscription, as one executor serves it: the nine groupings.
class Route : public detail::Picker {
 public:
  /// `custom` is null for the other groupings.
  Route(const Plan& plan, const Fabric::Station& station, std::size_t executor,
        std::size_t subscriber, const model::Input& input, const detail::Factory<Grouping>* custom);
  Route(const Route&) = delete;
  Route& operator=(const Route&) = delete;

  /// Whether the `Picker` says it all.
  bool can_inline() const;
  bool is_direct() const { return kind_ == model::GroupingKind::direct; }
  bool is_back_edge() const { return is_back_edge_; }

  void choose(const Emission& emission, std::vector<Delivery>& deliveries);

  /// `wanted` if it has credit, else the nearest target with credit that may stand in for it.
  /// If there is none, it returns null and has asked them all for credit.
  const Target* find_credit(const Target& wanted);

 private:
  void arrange_by_distance(const Plan& plan);
  const Target* find_task(TaskId task) const;
  const Target& less_used_of_two(std::uint64_t hash);
  void choose_custom(const Emission& emission, std::vector<Delivery>& deliveries);

  model::GroupingKind kind_;
  std::string subscriber_;
  bool is_back_edge_;
  std::vector<Target> targets_;
  std::vector<std::size_t> key_;
  // Shuffles only: where each ring of targets ends, nearest first.
  std::vector<std::size_t> rings_;
  std::size_t spill_turn_ = 0;
  std::vector<std::uint64_t> sent_;                   // partial key only
  std::vector<std::unique_ptr<Grouping>> groupings_;  // custom only, by emitting task
  std::vector<TaskId> chosen_;
  std::string body_;
};

}  // namespace gale::engine
