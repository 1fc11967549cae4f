#include "cli/plan.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <numeric>

#include "base/fd.hpp"
#include "base/text.hpp"
#include "cli/drawing.hpp"
#include "model/validation.hpp"
#include "nimbus/configured_scheduler.hpp"
#include "scheduler/cost.hpp"
#include "scheduler/from_spec.hpp"
#include "scheduler/plan_format.hpp"
#include "scheduler/schedulers.hpp"

namespace gale::cli {
namespace {

using namespace scheduler;

constexpr int kFirstPort = 6700;
constexpr int kDefaultSlots = 4;
// Made-up supervisors count as having been up for long.
constexpr double kSettledSeconds = 1e6;

/// Like the largest that there is, under the first free names of s1, s2 and so on.
void add_supervisors(Snapshot& snapshot, int count, int slots) {
  Supervisor model{.ports = std::vector<int>(kDefaultSlots), .rack = "/default-rack"};
  if (!snapshot.supervisors.empty()) {
    model = std::ranges::max(snapshot.supervisors, {}, [](const Supervisor& one) {
      return std::pair(one.ports.size(), one.id);
    });
  }
  if (slots > 0) model.ports.resize(slots);
  if (std::ssize(model.ports) * count > kMaxSlots)
    throw Error(fmt::format("that is over the limit of {} slots", kMaxSlots));
  std::iota(model.ports.begin(), model.ports.end(), kFirstPort);
  model.uptime_secs = kSettledSeconds;

  std::set<std::string> taken;
  for (const Supervisor& supervisor : snapshot.supervisors)
    taken.insert({supervisor.id, supervisor.host});
  for (int number = 1; count > 0; ++number) {
    model.id = model.host = fmt::format("s{}", number);
    if (taken.contains(model.id)) continue;
    snapshot.supervisors.push_back(model);
    --count;
  }
  validate(snapshot);
}

void lose_host(Snapshot& snapshot, const std::string& host) {
  std::set<std::string> hosts;
  std::set<std::string> lost;
  for (const Supervisor& supervisor : snapshot.supervisors) {
    hosts.insert(supervisor.host);
    if (supervisor.host == host) lost.insert(supervisor.id);
  }
  if (lost.empty()) {
    throw Error(fmt::format("--lose: there is no host '{}'; {}", host,
                            suggestion(host, std::vector(hosts.begin(), hosts.end()))));
  }
  std::erase_if(snapshot.supervisors,
                [&](const Supervisor& supervisor) { return lost.contains(supervisor.id); });
  for (auto& [id, topology] : snapshot.topologies) {
    std::erase_if(topology.assignment,
                  [&](const auto& worker) { return lost.contains(worker.first.supervisor); });
  }
}

Snapshot snapshot_for(const PlanOptions& options) {
  const Config overrides = options.settings.parse();
  Snapshot snapshot;
  if (options.supervisors > 0) {
    const model::TopologySpec spec = model::resolve(describe(options.source), overrides);
    snapshot = {.topologies = {{spec.name, topology_of(spec)}}, .config = spec.config};
    add_supervisors(snapshot, options.supervisors, options.slots);
  } else {
    if (options.source.size() > 1)
      throw Error("give one snapshot, or a topology's command with --supervisors");
    snapshot = load_snapshot(options.source.front(), overrides);
    if (nimbus::is_program(nimbus::scheduler_name(snapshot.config)) &&
        !overrides.contains(nimbus::kSchedulerKey)) {
      throw Error(fmt::format(
          "the snapshot names a program as its scheduler; to run it, say --scheduler {}",
          nimbus::scheduler_name(snapshot.config)));
    }
  }
  snapshot.explain = snapshot.explain || options.explain;
  return snapshot;
}

/// One scheduler's last round: what it saw, where executors were before that, and what it decided.
struct Outcome {
  Snapshot snapshot;
  std::map<std::string, Assignment> before;
  Decisions decisions;
};

/// With a what-if, a first round places whatever the snapshot has left unplaced.
Outcome play(const Scheduler& schedule, Snapshot snapshot, const PlanOptions& options) {
  const bool has_what_if = !options.lose.empty() || options.add > 0;
  if (has_what_if) {
    for (auto& [id, decision] : schedule(snapshot)) {
      Topology& topology = snapshot.topologies.at(id);
      topology.assignment = std::move(decision.assignment);
      topology.rebalance = Rebalance::none;
    }
  }
  std::map<std::string, Assignment> before;
  for (const auto& [id, topology] : snapshot.topologies) {
    before[id] = running_workers(topology);
  }

  if (options.add > 0) add_supervisors(snapshot, options.add, options.slots);
  for (const std::string& host : options.lose) lose_host(snapshot, host);
  for (auto& [id, topology] : snapshot.topologies) {
    if (!options.rebalance || topology.assignment.empty()) continue;
    topology.previous = std::exchange(topology.assignment, {});
    topology.previous_components.clear();
    topology.rebalance = Rebalance::reassign;
  }
  Decisions decisions = schedule(snapshot);
  return {std::move(snapshot), std::move(before), std::move(decisions)};
}

std::string draw(const Outcome& outcome, const std::string& scheduler_name) {
  const Cluster cluster(outcome.snapshot);
  std::vector<std::string> pictures;
  for (const Shape& shape : cluster.shapes()) {
    const Decision& decision = outcome.decisions.at(shape.id);
    pictures.push_back(draw_topology(cluster, shape, decision, scheduler_name));
    if (!outcome.before.at(shape.id).empty())
      pictures.back() += draw_changes(shape, outcome.before.at(shape.id), decision);
  }
  return pictures.empty() ? "there are no topologies\n" : fmt::to_string(fmt::join(pictures, "\n"));
}

std::vector<std::string> comparison_row(const std::string& scheduler_name, const Cluster& cluster,
                                        const Shape& shape, const Outcome& outcome) {
  const Decision& decision = outcome.decisions.at(shape.id);
  std::vector<std::string> row = {printable(scheduler_name), std::string(name_of(decision.status)),
                                  std::to_string(decision.assignment.size())};
  if (decision.status == Status::unscheduled) {
    row.insert(row.end(), 4, "-");
  } else {
    const Quality quality = quality_of(cluster, shape, decision.assignment);
    const auto percent = [&](double traffic) {
      return fmt::format("{:.0f}%",
                         quality.total_rate > 0 ? 100 * traffic / quality.total_rate : 0);
    };
    row.insert(row.end(),
               {format_cost(quality.cost), percent(quality.between_hosts),
                percent(quality.between_workers), fmt::format("{:.2f}", quality.imbalance)});
  }
  row.push_back(
      std::to_string(moves_between(outcome.before.at(shape.id), decision.assignment).size()));
  return row;
}

std::string compare(const Snapshot& snapshot, const PlanOptions& options) {
  std::vector<std::pair<std::string, Scheduler>> rivals;
  const std::string chosen = nimbus::scheduler_name(snapshot.config);
  const Scheduler schedule = nimbus::configured_scheduler(snapshot.config);
  for (const BuiltIn& built_in : built_ins()) {
    const bool has_nothing_to_isolate = built_in.schedule == schedule_isolation &&
                                        cluster_options(snapshot.config).isolated_hosts.empty();
    if (!has_nothing_to_isolate) rivals.emplace_back(built_in.name, built_in.schedule);
  }
  if (nimbus::is_program(chosen)) rivals.emplace_back(chosen, schedule);

  Map results;
  std::map<std::string, Table> tables;
  for (const auto& [name, rival] : rivals) {
    const Outcome outcome = play(rival, snapshot, options);
    if (options.json) results[name] = describe_decisions(outcome.snapshot, outcome.decisions);
    const Cluster cluster(outcome.snapshot);
    for (const Shape& shape : cluster.shapes()) {
      Table& table = tables[shape.id];
      if (table.empty())
        table.push_back({"scheduler", "status", "workers", "cost", "between hosts",
                         "between workers", "imbalance", "moved"});
      table.push_back(comparison_row(name, cluster, shape, outcome));
    }
  }
  if (options.json) return to_string(results) + "\n";
  std::vector<std::string> texts;
  texts.reserve(tables.size());
  for (const auto& [id, table] : tables)
    texts.push_back(printable(id) + "\n" + format_table(table));
  return fmt::to_string(fmt::join(texts, "\n"));
}

}  // namespace

int plan(const PlanOptions& options) {
  const Snapshot snapshot = snapshot_for(options);
  std::string text;
  if (options.compare) {
    text = compare(snapshot, options);
  } else {
    const Outcome outcome = play(nimbus::configured_scheduler(snapshot.config), snapshot, options);
    text = options.json ? to_string(describe_decisions(outcome.snapshot, outcome.decisions)) + "\n"
                        : draw(outcome, nimbus::scheduler_name(snapshot.config));
  }
  write_all(STDOUT_FILENO, text, "standard output");
  return 0;
}

}  // namespace gale::cli
