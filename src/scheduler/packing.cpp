#include "scheduler/packing.hpp"

#include <algorithm>
#include <set>
#include <tuple>

namespace gale::scheduler {
namespace {

constexpr std::size_t kNowhere = Arrangement::kNowhere;
// Past these the search does better than more looking would.
constexpr std::size_t kMostWorkersTried = 64;

/// Workers from the least loaded up, kept in step with the moves that go through it.
class ByLoad {
 public:
  explicit ByLoad(Arrangement& arrangement) : arrangement_(arrangement) {
    for (std::size_t worker = 0; worker < arrangement.workers(); ++worker)
      order_.insert(key_of(worker));
  }

  std::size_t lightest() const { return std::get<2>(*order_.begin()); }

  std::size_t lightest_for(std::size_t executor) const {
    std::size_t tried = 0;
    for (const auto& [load, size, worker] : order_) {
      if (arrangement_.admits(executor, worker)) return worker;
      if (++tried == kMostWorkersTried) break;
    }
    return lightest();
  }

  void move(std::size_t executor, std::size_t worker) {
    const std::size_t from = arrangement_.worker_of(executor);
    if (from != kNowhere) order_.erase(key_of(from));
    auto node = order_.extract(key_of(worker));
    arrangement_.move(executor, worker);
    node.value() = key_of(worker);
    order_.insert(std::move(node));
    if (from != kNowhere) order_.insert(key_of(from));
  }

 private:
  using Key = std::tuple<double, std::size_t, std::size_t>;

  Key key_of(std::size_t worker) const {
    return {arrangement_.worker_load(worker), arrangement_.members(worker).size(), worker};
  }

  Arrangement& arrangement_;
  std::set<Key> order_;
};

/// The movable member that sheds the most overload and, of those, the least load.
std::size_t best_to_shed(const Arrangement& arrangement, const std::vector<bool>& is_movable,
                         std::size_t from, std::size_t to) {
  std::size_t best = kNowhere;
  std::pair<double, double> best_merit;
  if (arrangement.members(from).size() < 2) return best;
  for (const std::size_t executor : arrangement.members(from)) {
    const double load = arrangement.executor_load(executor);
    if (!is_movable[executor] || arrangement.worker_load(to) + load > arrangement.cap()) continue;
    const std::pair merit(arrangement.overload_from_shift(load, from, to), load);
    if (best == kNowhere || merit < best_merit)
      std::tie(best, best_merit) = std::pair(executor, merit);
  }
  return best;
}

}  // namespace

void pack_heaviest_first(Arrangement& arrangement, std::vector<std::size_t> executors) {
  std::ranges::stable_sort(executors, std::greater(),
                           [&](std::size_t i) { return arrangement.executor_load(i); });
  ByLoad workers(arrangement);
  for (const std::size_t executor : executors)
    workers.move(executor, workers.lightest_for(executor));
}

void level(Arrangement& arrangement, const std::vector<bool>& is_movable) {
  ByLoad workers(arrangement);
  for (std::size_t from = 0; from < arrangement.workers(); ++from) {
    while (arrangement.worker_load(from) > arrangement.cap() && workers.lightest() != from) {
      const std::size_t executor = best_to_shed(arrangement, is_movable, from, workers.lightest());
      if (executor == kNowhere || arrangement.executor_load(executor) == 0) break;
      workers.move(executor, workers.lightest());
    }
  }
  for (std::size_t from = 0;
       from < arrangement.workers() && arrangement.members(workers.lightest()).empty();) {
    const std::size_t executor = best_to_shed(arrangement, is_movable, from, workers.lightest());
    executor == kNowhere ? static_cast<void>(++from) : workers.move(executor, workers.lightest());
  }
}

void tidy(Arrangement& arrangement, const std::vector<bool>& is_movable) {
  const Shape& shape = arrangement.shape();
  std::set<std::string_view> global_targets;
  for (const Edge& edge : shape.spec->edges) {
    if (edge.grouping == GroupingKind::global) global_targets.insert(edge.to);
  }

  for (const Shape::Part& part : shape.parts) {
    std::map<int, std::vector<std::size_t>> alike;  // by size
    for (const std::size_t executor : part.executors) {
      const bool is_special =
          executor == part.executors.front() && global_targets.contains(part.spec->id);
      if (is_movable[executor] && !is_special)
        alike[shape.executors[executor].size()].push_back(executor);
    }
    for (auto& [size, executors] : alike) {
      std::map<std::size_t, int> places;
      for (const std::size_t executor : executors) ++places[arrangement.worker_of(executor)];
      const auto give = [&](std::size_t executor, std::map<std::size_t, int>::iterator place) {
        if (arrangement.worker_of(executor) != place->first)
          arrangement.move(executor, place->first);
        return --place->second == 0 ? places.erase(place) : std::next(place);
      };
      std::erase_if(executors, [&](std::size_t executor) {
        const auto home = places.find(arrangement.home_of(executor));
        if (home == places.end()) return false;
        give(executor, home);
        return true;
      });
      for (auto place = places.begin(); const std::size_t executor : executors) {
        place = give(executor, place == places.end() ? places.begin() : place);
      }
    }
  }
}

}  // namespace gale::scheduler
