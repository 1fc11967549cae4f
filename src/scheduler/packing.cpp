#include "scheduler/packing.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>

namespace gale::scheduler {
namespace {

constexpr std::size_t kNowhere = Arrangement::kNowhere;
// Past these the search does better than more looking would.
constexpr std::size_t kMostWorkersTried = 64;

/// The open workers from the least loaded up, kept in step with the moves that go through it.
class ByLoad {
 public:
  explicit ByLoad(Arrangement& arrangement) : arrangement_(arrangement) {
    for (std::size_t worker = 0; worker < arrangement.workers(); ++worker) {
      if (arrangement.is_open(worker)) order_.insert(key_of(worker));
    }
  }

  bool empty() const { return order_.empty(); }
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
    const bool was_listed = from != kNowhere && order_.erase(key_of(from)) > 0;
    auto node = order_.extract(key_of(worker));
    arrangement_.move(executor, worker);
    node.value() = key_of(worker);
    order_.insert(std::move(node));
    if (was_listed) order_.insert(key_of(from));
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

/// The components that are connected to `first` and not yet seen, depth first.
std::vector<std::size_t> connected_to(const Shape& shape, std::size_t first,
                                      std::vector<bool>& is_seen) {
  std::vector<std::size_t> piece;
  for (std::vector<std::size_t> stack = {first}; !stack.empty();) {
    const std::size_t part = stack.back();
    stack.pop_back();
    if (is_seen[part]) continue;
    is_seen[part] = true;
    piece.push_back(part);
    stack.insert(stack.end(), shape.parts[part].neighbours.rbegin(),
                 shape.parts[part].neighbours.rend());
  }
  return piece;
}

std::vector<std::size_t> line_up(const Shape& shape) {
  // Starting at the ends of chains keeps them in one piece.
  std::vector<std::size_t> starts(shape.parts.size());
  std::iota(starts.begin(), starts.end(), 0);
  std::ranges::stable_sort(starts, {},
                           [&](std::size_t part) { return shape.parts[part].neighbours.size(); });

  std::vector<bool> is_seen(starts.size());
  std::vector<std::size_t> line;
  for (const std::size_t start : starts) {
    std::vector<std::pair<double, std::size_t>> piece;
    for (const std::size_t part : connected_to(shape, start, is_seen)) {
      const std::vector<std::size_t>& executors = shape.parts[part].executors;
      for (std::size_t i = 0; i < executors.size(); ++i) {
        piece.emplace_back((static_cast<double>(i) + 0.5) / static_cast<double>(executors.size()),
                           executors[i]);
      }
    }
    std::ranges::stable_sort(piece, {}, &std::pair<double, std::size_t>::first);
    for (const auto& [position, executor] : piece) line.push_back(executor);
  }
  return line;
}

// Deals executors that are alike over the places that they hold: home if possible, else in turn.
void deal_again(Arrangement& arrangement, std::vector<std::size_t> executors) {
  std::map<std::size_t, int> places;
  for (const std::size_t executor : executors) ++places[arrangement.worker_of(executor)];
  const auto give = [&](std::size_t executor, std::map<std::size_t, int>::iterator place) {
    if (arrangement.worker_of(executor) != place->first) arrangement.move(executor, place->first);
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

}  // namespace

void pack_along_the_graph(Arrangement& arrangement) {
  std::vector<std::size_t> workers(arrangement.workers());
  std::iota(workers.begin(), workers.end(), 0);
  std::ranges::stable_sort(workers, {},
                           [&](std::size_t worker) { return arrangement.host_of(worker); });

  const std::vector<std::size_t> line = line_up(arrangement.shape());
  const double workers_per_load =
      static_cast<double>(workers.size()) / static_cast<double>(line.size());
  double load_before = 0;
  for (const std::size_t executor : line) {
    const double load = arrangement.executor_load(executor);
    const auto position = static_cast<std::size_t>((load_before + (load / 2)) * workers_per_load);
    arrangement.move(executor, workers[std::min(position, workers.size() - 1)]);
    load_before += load;
  }
}

void pack_heaviest_first(Arrangement& arrangement, std::vector<std::size_t> executors) {
  std::ranges::stable_sort(executors, std::greater(),
                           [&](std::size_t i) { return arrangement.executor_load(i); });
  ByLoad workers(arrangement);
  for (const std::size_t executor : executors)
    workers.move(executor, workers.lightest_for(executor));
}

void level(Arrangement& arrangement, const std::vector<bool>& is_movable) {
  ByLoad workers(arrangement);
  if (workers.empty()) return;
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
    if (executor == kNowhere) {
      ++from;
    } else {
      workers.move(executor, workers.lightest());
    }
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
    for (auto& [size, executors] : alike) deal_again(arrangement, std::move(executors));
  }
}

}  // namespace gale::scheduler
