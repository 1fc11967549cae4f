#include "scheduler/traffic_explanations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>

namespace gale::scheduler {
namespace {

constexpr double kNegligible = 1e-9;
// Trying every worker for every executor would take a large topology minutes.
constexpr std::size_t kMostWorkersTried = 100;

std::string company_of(const Arrangement& arrangement, std::size_t executor) {
  const Shape& shape = arrangement.shape();
  const std::vector<std::size_t>& neighbours = shape.parts[shape.part_of[executor]].neighbours;
  std::set<std::string_view> beside;
  for (const std::size_t part : neighbours) {
    const auto is_here = [&](std::size_t other) {
      return other != executor && arrangement.worker_of(other) == arrangement.worker_of(executor);
    };
    if (std::ranges::any_of(shape.parts[part].executors, is_here))
      beside.insert(shape.parts[part].spec->id);
  }
  return beside.empty() ? "" : fmt::format("it is beside '{}'; ", fmt::join(beside, "', '"));
}

std::string best_alternative(Arrangement& arrangement, std::size_t executor) {
  const std::size_t here = arrangement.worker_of(executor);
  if (arrangement.workers() == 1) return "there is only one worker";
  if (arrangement.members(here).size() == 1) return "it is the only executor of its worker";

  const double cost = arrangement.cost();
  const double overload = arrangement.overload();
  const double excess = arrangement.excess();
  std::tuple<double, bool, bool, std::size_t> best(1e300, true, true, here);
  for (std::size_t step = 1; step < std::min(arrangement.workers(), kMostWorkersTried); ++step) {
    const std::size_t worker = (here + step) % arrangement.workers();
    arrangement.move(executor, worker);
    const double change = std::round((arrangement.cost() - cost) / kNegligible) * kNegligible;
    best = std::min(best, {change, arrangement.excess() > excess || !arrangement.is_open(worker),
                           arrangement.overload() > overload, worker});
  }
  arrangement.move(executor, here);

  const auto [change, breaks_a_rule, breaks_the_cap, worker] = best;
  const std::string slot = to_string(arrangement.slots()[worker]);
  if (change > 0)
    return fmt::format("the next best worker, {}, would add {:.2g} to the cost per unit of traffic",
                       slot, change);
  std::string obstacle = change == 0 ? "" : ", which is not worth a move";
  if (breaks_the_cap) obstacle = ", but would be over the load cap";
  if (breaks_a_rule) obstacle = ", but a constraint or a resource rules it out";
  return change == 0 ? fmt::format("{} would cost the same{}", slot, obstacle)
                     : fmt::format("{} would save {:.2g} of the cost per unit of traffic{}", slot,
                                   -change, obstacle);
}

}  // namespace

void explain_arrangement(Cluster& cluster, Arrangement& arrangement,
                         const std::vector<bool>& is_pinned, bool rebalances) {
  const Shape& shape = arrangement.shape();
  for (std::size_t executor = 0; executor < shape.executors.size(); ++executor) {
    cluster.explain(shape, shape.executors[executor], [&]() -> std::string {
      const std::size_t home = arrangement.home_of(executor);
      if (is_pinned[executor]) return "use.userdefine.assignment pins it";
      if (home == arrangement.worker_of(executor) && !rebalances)
        return "it was there before, and nothing calls for a move";
      std::string why;
      if (home != Arrangement::kNowhere && home != arrangement.worker_of(executor)) {
        why = fmt::format("it left {} {}; ", to_string(arrangement.slots()[home]),
                          rebalances ? "in the rebalance" : "so that the load is even");
      }
      return why + company_of(arrangement, executor) + best_alternative(arrangement, executor);
    });
  }
}

}  // namespace gale::scheduler
