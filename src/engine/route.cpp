#include "engine/route.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/key_hash.hpp"

namespace gale::engine {
namespace {

using model::GroupingKind;

bool takes_turns(GroupingKind kind) { return prefers_near(kind) || kind == GroupingKind::global; }

std::vector<Target> targets_of(const Plan& plan, const Fabric::Station& station,
                               std::size_t subscriber) {
  std::vector<Target> targets;
  for (const auto& [id, lane] : station.outputs) {
    if (id.kind != LaneKind::tuples || plan.component_index(id.to) != subscriber) continue;
    const model::Executor tasks = plan.tasks().executors()[id.to];
    for (TaskId task = tasks.first; task <= tasks.last; ++task) {
      targets.push_back({lane, task, static_cast<std::uint16_t>(task - tasks.first)});
    }
  }
  return targets;
}

}  // namespace

Route::Route(const Plan& plan, const Fabric::Station& station, std::size_t executor,
             std::size_t subscriber, const model::Input& input,
             const detail::Factory<Grouping>* custom)
    : kind_(input.grouping),
      subscriber_(plan.components()[subscriber].spec->id),
      is_back_edge_(plan.graph().is_back_edge(plan.component_index(executor), subscriber)),
      targets_(targets_of(plan, station, subscriber)) {
  const model::Stream& stream = *plan.component(executor).spec->find_stream(input.stream);
  for (const std::string& field : input.key) key_.push_back(stream.index_of(field).value());

  if (kind_ == GroupingKind::global) targets_.resize(1);
  if (takes_turns(kind_)) arrange_by_distance(plan);
  if (kind_ == GroupingKind::fields) key_field = static_cast<std::int32_t>(key_.front());
  if (kind_ == GroupingKind::partial_key) {
    if (key_.empty()) key_.push_back(0);
    sent_.resize(targets_.size());
  }
  if (custom != nullptr) {
    for (const Target& target : targets_) chosen_.push_back(target.task);
    groupings_.resize(plan.tasks().executors()[executor].size());
    for (auto& grouping : groupings_) (grouping = (*custom)())->prepare(chosen_);
  }

  targets = targets_.data();
  count = static_cast<std::uint32_t>(rings_.empty() ? targets_.size() : rings_.front());
  turn = static_cast<std::uint32_t>(executor % count);  // so that emitters do not move in step
}

void Route::arrange_by_distance(const Plan& plan) {
  const auto distance = [&](const Target& target) {
    return plan.distance_to(plan.tasks().executor_of(target.task));
  };
  const auto is_remote = [&](const Target& target) {
    return distance(target) != Distance::same_worker;
  };
  if (kind_ == GroupingKind::local_or_shuffle && !std::ranges::all_of(targets_, is_remote)) {
    std::erase_if(targets_, is_remote);
  }
  if (plan.settings().even_shuffle) return;

  std::ranges::stable_sort(targets_, {}, distance);
  for (std::size_t end = 1; end <= targets_.size(); ++end) {
    if (end == targets_.size() || distance(targets_[end]) != distance(targets_[end - 1])) {
      rings_.push_back(end);
    }
  }
}

bool Route::can_inline() const {
  return !is_back_edge_ &&
         (takes_turns(kind_) || (kind_ == GroupingKind::fields && key_.size() == 1));
}

void Route::choose(const Emission& emission, std::vector<Delivery>& deliveries) {
  const auto add = [&](const Target& target) { deliveries.push_back({this, &target}); };
  switch (kind_) {
    case GroupingKind::shuffle:
    case GroupingKind::local_or_shuffle:
    case GroupingKind::none:
    case GroupingKind::global: add(next_in_turn()); break;
    case GroupingKind::fields:
      add(targets_[detail::task_of_key(hash_fields(emission.cells, key_), count)]);
      break;
    case GroupingKind::partial_key: add(less_used_of_two(hash_fields(emission.cells, key_))); break;
    case GroupingKind::all: std::ranges::for_each(targets_, add); break;
    case GroupingKind::direct:
      if (const Target* target = find_task(emission.direct_task)) add(*target);
      break;
    case GroupingKind::custom: choose_custom(emission, deliveries); break;
  }
}

const Target* Route::find_task(TaskId task) const {
  if (task < targets_.front().task || task > targets_.back().task) return nullptr;
  return &targets_[task - targets_.front().task];
}

const Target& Route::less_used_of_two(std::uint64_t hash) {
  const std::uint32_t first = detail::task_of_key(hash, count);
  const std::uint32_t second = (first + 1 + detail::task_of_key(rehash(hash), count - 1)) % count;
  const std::uint32_t chosen = sent_[second] < sent_[first] ? second : first;
  ++sent_[chosen];
  return targets_[chosen];
}

void Route::choose_custom(const Emission& emission, std::vector<Delivery>& deliveries) {
  body_.resize(detail::body_size(emission.cells));
  detail::pack_body(body_.data(), emission.cells);
  chosen_.clear();
  groupings_[emission.task_offset]->choose({emission.schema, emission.task, body_.data()}, chosen_);
  for (const TaskId task : chosen_) {
    const Target* target = find_task(task);
    if (target == nullptr) {
      throw Error(
          fmt::format("the custom grouping of '{}' chose task {}, but its tasks are {} to {}",
                      subscriber_, task, targets_.front().task, targets_.back().task));
    }
    deliveries.push_back({this, target});
  }
}

const Target* Route::find_credit(const Target& wanted) {
  const auto search = [&](auto has_credit) -> const Target* {
    if (has_credit(wanted)) return &wanted;
    ++spill_turn_;
    std::size_t begin = 0;
    for (const std::size_t end : rings_) {
      std::size_t index = begin + (spill_turn_ % (end - begin));
      for (std::size_t tried = begin; tried < end; ++tried) {
        if (has_credit(targets_[index])) return &targets_[index];
        index = index + 1 < end ? index + 1 : begin;
      }
      if (begin == 0) lane_of(wanted).note_overflow();
      begin = end;
    }
    return nullptr;
  };
  const auto has_credit = [](const Target& target) { return lane_of(target).credit() > 0; };
  if (const Target* found = search(has_credit)) return found;
  return search([&](const Target& target) {
    lane_of(target).ask_for_credit();
    return has_credit(target);
  });
}

}  // namespace gale::engine
