#include "cli/drawing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "scheduler/cost.hpp"
#include "scheduler/plan_format.hpp"

namespace gale::cli {
namespace {

using namespace scheduler;

constexpr int kBarWidth = 20;  // for the busiest worker

std::string join(const std::vector<Executor>& executors) {
  std::vector<std::string> names;
  names.reserve(executors.size());
  for (const Executor executor : executors) names.push_back(to_string(executor));
  return fmt::to_string(fmt::join(names, ", "));
}

/// By the name of their component.
std::map<std::string, std::vector<Executor>> by_component(const Shape& shape,
                                                          const std::vector<Executor>& executors) {
  std::map<std::string, std::vector<Executor>> groups;
  for (const Executor executor : executors) {
    if (const auto index = shape.index_of(executor))
      groups[printable(shape.parts[shape.part_of[*index]].spec->id)].push_back(executor);
  }
  return groups;
}

std::string draw_executors(const Shape& shape, const Decision& decision,
                           const std::vector<Executor>& executors, std::string_view margin) {
  const auto groups = by_component(shape, executors);
  std::size_t width = 0;
  for (const auto& [component, members] : groups) width = std::max(width, component.size());
  std::string text;
  for (const auto& [component, members] : groups) {
    if (decision.explanations.empty()) {
      text += fmt::format("{}{:<{}}  {}\n", margin, component, width, join(members));
      continue;
    }
    for (const Executor executor : members) {
      text += fmt::format("{}{:<{}}  {}: {}\n", margin, component, width, to_string(executor),
                          printable(decision.explanations.at(executor)));
    }
  }
  return text;
}

std::string draw_load(const Quality& quality, const Slot& slot) {
  if (quality.load_shares.size() < 2) return "";
  const double share = quality.load_shares.at(slot);
  const double of_busiest =
      share * static_cast<double>(quality.load_shares.size()) / quality.imbalance;
  return fmt::format("  {:█<{}} {:.3g}% of the load", "",
                     std::max(1L, std::lround(of_busiest * kBarWidth)), share * 100);
}

std::string draw_hosts(const Cluster& cluster, const Shape& shape, const Decision& decision,
                       const Quality& quality) {
  std::map<std::string, std::vector<Slot>> hosts;
  for (const auto& [slot, executors] : decision.assignment) {
    const auto node = cluster.node_of(slot);
    hosts[node ? cluster.nodes()[*node].spec->host : slot.supervisor].push_back(slot);
  }
  std::string text;
  for (const auto& [host, slots] : hosts) {
    text += fmt::format("  host {}\n", printable(host));
    for (const Slot& slot : slots) {
      const bool is_last = &slot == &slots.back();
      const std::vector<Executor>& executors = decision.assignment.at(slot);
      text += fmt::format("  {} {} {{{}}}{}\n", is_last ? "└─" : "├─", printable(to_string(slot)),
                          join(executors), draw_load(quality, slot));
      text += draw_executors(shape, decision, executors, is_last ? "       " : "  │    ");
    }
  }
  return text;
}

std::vector<Executor> left_out(const Shape& shape, const Assignment& assignment) {
  std::set<Executor> rest(shape.executors.begin(), shape.executors.end());
  for (const auto& [slot, executors] : assignment) {
    for (const Executor executor : executors) rest.erase(executor);
  }
  return {rest.begin(), rest.end()};
}

}  // namespace

std::string draw_topology(const Cluster& cluster, const Shape& shape, const Decision& decision,
                          const std::string& scheduler_name) {
  std::string text = fmt::format("{}: {} by {}", printable(shape.name()), name_of(decision.status),
                                 printable(scheduler_name));
  Quality quality;
  if (decision.status != Status::unscheduled) {
    quality = quality_of(cluster, shape, decision.assignment);
    text +=
        fmt::format(", cost {} for a traffic of {}, imbalance {:.2f}", format_cost(quality.cost),
                    format_cost(quality.total_rate), quality.imbalance);
  }
  text += '\n';
  for (const std::string& reason : decision.reasons)
    text += fmt::format("  {}\n", printable(reason));
  text += draw_hosts(cluster, shape, decision, quality);
  if (const std::vector<Executor> nowhere = left_out(shape, decision.assignment);
      !nowhere.empty()) {
    text += "  nowhere\n" + draw_executors(shape, decision, nowhere, "       ");
  }
  return text;
}

std::string draw_changes(const Shape& shape, const Assignment& before, const Decision& decision) {
  std::map<std::pair<Slot, Slot>, std::vector<Executor>> routes;
  const std::vector<Move> moves = moves_between(before, decision.assignment);
  for (const Move& move : moves) routes[{move.from, move.to}].push_back(move.executor);

  std::string text = moves.empty() ? "  nothing moves\n"
                                   : fmt::format("  {} of {} executors move:\n", moves.size(),
                                                 shape.executors.size());
  for (const auto& [route, executors] : routes) {
    std::vector<std::string> groups;
    for (const auto& [component, members] : by_component(shape, executors))
      groups.push_back(component + " " + join(members));
    text += fmt::format("    {} → {}  {}\n", printable(to_string(route.first)),
                        printable(to_string(route.second)), fmt::join(groups, "; "));
  }
  return text;
}

std::string format_cost(double cost) {
  if (cost >= 1000 && cost < 1e18)
    return format_count(static_cast<std::uint64_t>(std::round(cost)));
  return fmt::format("{:.4g}", cost);
}

}  // namespace gale::cli
