#include "scheduler/cost.hpp"

#include <algorithm>
#include <numeric>
#include <queue>
#include <tuple>

namespace gale::scheduler {

std::vector<double> executor_loads(const Shape& shape) {
  double stated = 0;
  std::size_t stating = 0;
  for (const Shape::Part& part : shape.parts) {
    if (!part.spec->load || part.executors.empty()) continue;
    stated += *part.spec->load;
    stating += part.executors.size();
  }
  std::vector<double> loads(shape.executors.size(), 1);
  if (stated == 0) return loads;
  for (std::size_t executor = 0; executor < loads.size(); ++executor) {
    const Shape::Part& part = shape.parts[shape.part_of[executor]];
    if (!part.spec->load) continue;
    loads[executor] = *part.spec->load / stated * static_cast<double>(stating) /
                      static_cast<double>(part.executors.size());
  }
  return loads;
}

double load_cap(std::vector<double> loads, std::size_t workers) {
  std::ranges::sort(loads, std::greater());
  std::priority_queue<double, std::vector<double>, std::greater<>> packed(
      {}, std::vector<double>(workers));
  double busiest = 0;
  for (const double load : loads) {
    const double sum = packed.top() + load;
    packed.pop();
    packed.push(sum);
    busiest = std::max(busiest, sum);
  }
  const double mean =
      std::accumulate(loads.begin(), loads.end(), 0.0) / static_cast<double>(workers);
  return std::max(1.1 * mean, 1.05 * busiest);
}

Crossing::Crossing(const Shape& shape, std::size_t places)
    : shape_(shape), flows_(shape.parts.size()), holdings_(places * shape.parts.size()) {
  std::vector<Flow> flows;
  for (const Edge& edge : shape.spec->edges) {
    const auto from = static_cast<std::uint32_t>(shape.part_named(edge.from).value());
    const auto to = static_cast<std::uint32_t>(shape.part_named(edge.to).value());
    if (shape.parts[from].executors.empty() || shape.parts[to].executors.empty()) continue;
    Kind kind = Kind::by_key;
    if (prefers_near(edge.grouping)) kind = Kind::local_first;
    if (edge.grouping == GroupingKind::global) kind = Kind::to_first_task;
    if (edge.grouping == GroupingKind::all) kind = Kind::to_all;
    flows.push_back({from, to, kind, edge.rate,
                     1.0 / static_cast<double>(shape.parts[from].executors.size()),
                     1.0 / shape.parts[to].tasks});
  }
  // The order of a sum changes its last digit, and that could change a choice.
  std::ranges::sort(flows, {}, [](const Flow& flow) {
    return std::tuple(flow.from, flow.to, flow.kind, flow.rate);
  });
  for (const Flow& flow : flows) {
    total_rate_ += flow.rate;
    if (flow.kind != Kind::to_all) traffic_ += flow.rate;
    flows_[flow.from].push_back(flow);
    if (flow.to != flow.from) flows_[flow.to].push_back(flow);
  }
}

double Crossing::edges_per_executor() const {
  std::size_t edges = 0;
  for (const std::uint32_t part : shape_.part_of) edges += flows_[part].size();
  return static_cast<double>(edges) / static_cast<double>(shape_.part_of.size());
}

// What a place takes off the flow's traffic.
double Crossing::kept(const Flow& flow, const Holding* place) {
  const double produced = place[flow.from].executors * flow.per_executor;
  const double consumed = place[flow.to].tasks * flow.per_task;
  switch (flow.kind) {
    case Kind::local_first: return flow.rate * std::min(produced, consumed);
    case Kind::by_key: return flow.rate * produced * consumed;
    case Kind::to_first_task: return flow.rate * produced * place[flow.to].first_executor;
    case Kind::to_all: break;
  }
  return consumed > 0 ? flow.rate * (produced - 1) : 0;
}

void Crossing::change(std::size_t executor, std::size_t place, int step) {
  const std::size_t part = shape_.part_of[executor];
  Holding* const here = &holdings_[place * shape_.parts.size()];
  double gain = 0;
  for (const Flow& flow : flows_[part]) gain -= kept(flow, here);
  here[part].executors += step;
  here[part].tasks += step * shape_.executors[executor].size();
  if (executor == shape_.parts[part].executors.front()) here[part].first_executor += step;
  for (const Flow& flow : flows_[part]) gain += kept(flow, here);
  traffic_ -= gain;
}

std::vector<std::size_t> number_hosts(const Cluster& cluster, const std::vector<Slot>& slots) {
  std::map<std::string_view, std::size_t> numbers;
  std::vector<std::size_t> hosts;
  hosts.reserve(slots.size());
  for (const Slot& slot : slots) {
    const auto node = cluster.node_of(slot);
    const std::string& host = node ? cluster.nodes()[*node].spec->host : slot.supervisor;
    hosts.push_back(numbers.try_emplace(host, numbers.size()).first->second);
  }
  return hosts;
}

Quality quality_of(const Cluster& cluster, const Shape& shape, const Assignment& assignment) {
  std::vector<Slot> slots;
  for (const auto& [slot, executors] : assignment) slots.push_back(slot);
  const std::vector<std::size_t> hosts = number_hosts(cluster, slots);
  const std::vector<double> loads = executor_loads(shape);
  Crossing by_worker(shape, slots.size());
  Crossing by_host(shape, slots.size());

  Quality quality{.total_rate = by_host.total_rate()};
  for (std::size_t worker = 0; worker < slots.size(); ++worker) {
    double& share = quality.load_shares[slots[worker]];
    for (const Executor executor : assignment.at(slots[worker])) {
      const std::size_t index = shape.index_of(executor).value();
      by_worker.add(index, worker);
      by_host.add(index, hosts[worker]);
      share += loads[index] / static_cast<double>(loads.size());
    }
    quality.imbalance = std::max(quality.imbalance, share * static_cast<double>(slots.size()));
  }
  const auto without_rounding = [&](double traffic) {
    return traffic > quality.total_rate * 1e-12 ? traffic : 0;
  };
  quality.between_hosts = without_rounding(by_host.traffic());
  quality.between_workers = without_rounding(by_worker.traffic());
  quality.cost = quality.between_hosts + (kWorkerTrafficWeight * quality.between_workers);
  return quality;
}

const Assignment& running_workers(const Topology& topology) {
  return topology.rebalance == Rebalance::none ? topology.assignment : topology.previous;
}

std::vector<Move> moves_between(const Assignment& before, const Assignment& after) {
  std::map<Executor, const Slot*> homes;
  for (const auto& [slot, executors] : before) {
    for (const Executor executor : executors) homes[executor] = &slot;
  }
  std::vector<Move> moves;
  for (const auto& [slot, executors] : after) {
    for (const Executor executor : executors) {
      const auto home = homes.find(executor);
      if (home != homes.end() && *home->second != slot)
        moves.push_back({executor, *home->second, slot});
    }
  }
  std::ranges::sort(moves, {}, &Move::executor);
  return moves;
}

}  // namespace gale::scheduler
