#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "model/json.hpp"
#include "model/tasks.hpp"
#include "scheduler/plan_format.hpp"
#include "scheduler/reader.hpp"
#include "scheduler/resources.hpp"

namespace gale::scheduler {
namespace {

constexpr int kMaxTopologies = 10'000;
constexpr int kMaxComponents = 10'000;  // of one topology
constexpr int kMaxEdges = 100'000;
constexpr int kMaxExecutors = 1'000'000;  // of all topologies
constexpr int kMaxTask = 100'000'000;
/// `traffic` keeps a count for each component in each worker.
constexpr std::int64_t kMaxComponentsTimesWorkers = 20'000'000;

Config read_config(const Reader& owner) {
  const auto config = owner.find("config");
  if (!config) return {};
  config->expect_fields({});
  return Config(config->value().map());
}

Supervisor read_supervisor(const Reader& item) {
  item.expect_fields(
      {"id", "host", "ports", "cpu", "memory_mb", "resources", "rack", "uptime_secs"});
  Supervisor supervisor{.id = item.at("id").name()};
  supervisor.host = item.find("host").value_or(item.at("id")).name();
  for (const Reader& port : item.at("ports").items(65535))
    supervisor.ports.push_back(port.integer(0, 65535));
  std::ranges::sort(supervisor.ports);
  if (const auto twice = std::ranges::adjacent_find(supervisor.ports);
      twice != supervisor.ports.end()) {
    item.at("ports").refuse(fmt::format("has {} twice", *twice));
  }
  if (const auto cpu = item.find("cpu")) supervisor.cpu = cpu->resource();
  if (const auto memory = item.find("memory_mb")) supervisor.memory_mb = memory->resource();
  if (const auto named = item.find("resources")) {
    for (const auto& [name, amount] : named->entries())
      supervisor.resources[name] = amount.resource();
  }
  const auto rack = item.find("rack");
  supervisor.rack = rack ? rack->name() : "/default-rack";
  if (const auto uptime = item.find("uptime_secs")) supervisor.uptime_secs = uptime->amount();
  return supervisor;
}

Executor read_executor(const Reader& item) {
  const std::vector<Reader> ends = item.items();
  if (ends.size() != 2) item.refuse("must be [first task, last task]");
  const int first = ends[0].integer(0, kMaxTask);
  return {first, ends[1].integer(first, kMaxTask)};
}

/// Calls `visit` for each executor of each worker.
Assignment read_workers(
    const std::vector<Reader>& items,
    const std::function<void(const Reader&, const Reader&, Executor, std::size_t)>& visit) {
  Assignment workers;
  for (const Reader& item : items) {
    item.expect_fields({"supervisor", "port", "executors", "components"});
    const auto [worker, is_new] =
        workers.try_emplace({item.at("supervisor").name(), item.at("port").integer(0, 65535)});
    if (!is_new) item.refuse(fmt::format("repeats slot {}", to_string(worker->first)));
    for (const Reader& range : item.at("executors").items(kMaxExecutors)) {
      const Executor executor = worker->second.emplace_back(read_executor(range));
      visit(item, range, executor, worker->second.size() - 1);
    }
    std::ranges::sort(worker->second);
  }
  return workers;
}

class SnapshotReader {
 public:
  Snapshot read(const Reader& top, const Config& overrides) && {
    top.expect_fields({"supervisors", "topologies", "blacklist", "greylist", "config", "explain"});
    snapshot_.config = read_config(top).merge(overrides);
    for (const Reader& item : top.at("supervisors").items(kMaxSupervisors)) {
      const Supervisor& supervisor = snapshot_.supervisors.emplace_back(read_supervisor(item));
      if (!supervisor_ids_.insert(supervisor.id).second)
        item.at("id").refuse(fmt::format("repeats '{}'", supervisor.id));
    }
    for (const Reader& host : top.items_of("blacklist")) snapshot_.blacklist.insert(host.name());
    for (const Reader& id : top.items_of("greylist")) snapshot_.greylist.insert(id.name());
    if (const auto explain = top.find("explain")) snapshot_.explain = explain->boolean();
    for (const Reader& item : top.at("topologies").items(kMaxTopologies)) read_topology(item);
    validate(snapshot_);
    return std::move(snapshot_);
  }

 private:
  void read_topology(const Reader& item) {
    item.expect_fields({"id", "name", "owner", "uptime_secs", "workers", "config", "components",
                        "edges", "assignment", "previous", "rebalance"});
    const auto [entry, is_new] = snapshot_.topologies.try_emplace(item.at("id").name());
    if (!is_new) item.at("id").refuse(fmt::format("repeats '{}'", entry->first));
    Topology& topology = entry->second;
    topology.config = read_config(item);
    const Config config = Config(snapshot_.config).merge(topology.config);
    const Value from_config =
        config.contains("topology.workers") ? config.entries().at("topology.workers") : Value(1);
    topology.workers = item.find("workers")
                           .value_or(Reader(from_config, item.path() + ": topology.workers"))
                           .integer(1, kMaxSlots);
    if (const auto name = item.find("name")) topology.name = name->name();
    if (const auto owner = item.find("owner")) topology.owner = owner->name();
    if (const auto uptime = item.find("uptime_secs")) topology.uptime_secs = uptime->amount();

    read_components(item, config, topology);
    read_edges(item, topology);
    read_assignments(item, topology);
  }

  void read_components(const Reader& owner, const Config& config, Topology& topology) {
    std::map<std::string, Reader> items;  // task ids follow the components' ids
    for (const Reader& item : owner.at("components").items(kMaxComponents)) {
      item.expect_fields(
          {"id", "kind", "executors", "tasks", "executor_list", "load", "config", "shared_memory"});
      if (!items.emplace(item.at("id").name(), item).second)
        item.at("id").refuse(fmt::format("repeats '{}'", item.at("id").name()));
    }
    TaskId next_task = 1;
    for (const auto& [id, item] : items) {
      Component& component =
          topology.components.emplace_back(Component{.id = id, .config = read_config(item)});
      constexpr std::array<std::string_view, 2> kKinds = {"spout", "bolt"};
      if (const auto kind = item.find("kind")) component.is_spout = kind->choice(kKinds) == 0;
      if (const auto load = item.find("load")) component.load = load->amount();
      component.executors = read_executors(item, config, component.config, next_task);
      for (const Reader& region : item.items_of("shared_memory", 100))
        component.shared_memory.push_back(read_region(region));
    }

    executors_.clear();
    for (const Component& component : topology.components) {
      executors_.insert(executors_.end(), component.executors.begin(), component.executors.end());
    }
    std::ranges::sort(executors_);
    const auto overlap = std::ranges::adjacent_find(
        executors_, [](Executor a, Executor b) { return a.last >= b.first; });
    if (overlap != executors_.end()) {
      owner.at("components")
          .refuse(fmt::format("has task {} in two executors", std::next(overlap)->first));
    }
  }

  std::vector<Executor> read_executors(const Reader& item, const Config& topologys,
                                       const Config& own, TaskId& next_task) {
    std::vector<Executor> executors;
    if (const auto listed = item.find("executor_list")) {
      for (const Reader& range : listed->items(kMaxExecutors))
        executors.push_back(read_executor(range));
    } else {
      const int parallelism =
          item.find("executors") ? item.at("executors").integer(0, kMaxExecutors) : 1;
      const auto setting = [&](const char* key) -> std::optional<int> {
        const Config& config = own.contains(key) ? own : topologys;
        if (!config.contains(key)) return std::nullopt;
        return Reader(config.entries().at(key), fmt::format("{}: {}", item.path(), key))
            .integer(0, kMaxTask);
      };
      const auto stated = item.find("tasks");
      int tasks =
          stated ? stated->integer(0, kMaxTask) : setting("topology.tasks").value_or(parallelism);
      if (!item.at("id").name().starts_with("__"))
        tasks = std::min(tasks, setting("topology.max.task.parallelism").value_or(tasks));
      if (tasks > 0 && parallelism == 0) item.refuse("has tasks but no executors");
      if (tasks > kMaxTask - next_task)
        item.refuse(fmt::format("brings the tasks over the limit of {}", kMaxTask));
      executors =
          model::partition_tasks(std::exchange(next_task, next_task + tasks), tasks, parallelism);
    }
    all_executors_ += executors.size();
    if (all_executors_ > kMaxExecutors)
      item.refuse(fmt::format("brings the executors over the limit of {}", kMaxExecutors));
    return executors;
  }

  static SharedMemory read_region(const Reader& item) {
    item.expect_fields({"name", "on_heap_mb", "off_heap_worker_mb", "off_heap_node_mb"});
    const auto megabytes = [&](const char* field) {
      return item.find(field) ? item.at(field).resource() : 0;
    };
    return {item.at("name").name(), megabytes("on_heap_mb"), megabytes("off_heap_worker_mb"),
            megabytes("off_heap_node_mb")};
  }

  static void read_edges(const Reader& owner, Topology& topology) {
    std::vector<std::string> ids;
    std::ranges::transform(topology.components, std::back_inserter(ids), &Component::id);
    const auto component = [&](const Reader& name) {
      if (std::ranges::binary_search(ids, name.name())) return name.name();
      name.refuse_component(name.name(), ids);
    };
    for (const Reader& item : owner.items_of("edges", kMaxEdges)) {
      item.expect_fields({"from", "to", "grouping", "rate"});
      topology.edges.push_back(
          {component(item.at("from")), component(item.at("to")),
           static_cast<GroupingKind>(item.at("grouping").choice(model::kGroupingNames)),
           item.find("rate") ? item.at("rate").amount() : 1});
    }
  }

  void read_assignments(const Reader& owner, Topology& topology) {
    std::set<Executor> seen;
    const auto require_once = [&](const Reader& range, Executor executor) {
      if (!seen.insert(executor).second)
        range.refuse(fmt::format("repeats executor {}", to_string(executor)));
    };
    topology.previous = read_workers(
        owner.items_of("previous", kMaxSlots),
        [&](const Reader& worker, const Reader& range, Executor executor, std::size_t position) {
          require_once(range, executor);
          const auto names = worker.find("components");
          if (!names) return;
          if (names->value().type() != Type::list || position >= names->value().list().size()) {
            names->refuse("must name the component of each executor");
          }
          topology.previous_components[executor] =
              Reader(names->value().list()[position], names->path()).name();
        });

    constexpr std::array<std::string_view, 3> kKinds = {"none", "plain", "reassign"};
    if (const auto kind = owner.find("rebalance"))
      topology.rebalance = static_cast<Rebalance>(kind->choice(kKinds));
    const bool rebalances = topology.rebalance != Rebalance::none;
    seen.clear();
    Assignment alive =
        read_workers(owner.items_of("assignment", kMaxSlots),
                     [&](const Reader&, const Reader& range, Executor executor, std::size_t) {
                       require_once(range, executor);
                       if (rebalances || std::ranges::binary_search(executors_, executor)) return;
                       range.refuse(fmt::format("is {}, which is no executor of this topology",
                                                to_string(executor)));
                     });
    std::erase_if(alive, [&](const auto& worker) {
      return worker.second.empty() || !supervisor_ids_.contains(worker.first.supervisor);
    });
    if (rebalances && topology.previous.empty()) topology.previous = alive;
    if (rebalances) return;
    for (const auto& [slot, executors] : alive) {
      if (!held_.insert(slot).second)
        owner.at("assignment")
            .refuse(fmt::format("has slot {}, which another topology holds", to_string(slot)));
    }
    topology.assignment = std::move(alive);
  }

  Snapshot snapshot_;
  std::set<std::string> supervisor_ids_;
  std::set<Slot> held_;
  std::vector<Executor> executors_;  // of the topology that is being read
  std::size_t all_executors_ = 0;
};

}  // namespace

Snapshot read_snapshot(std::string_view json, const Config& overrides) {
  const Value top = model::parse_value(json);
  return SnapshotReader().read({top, ""}, overrides);
}

void validate(const Snapshot& snapshot) {
  std::int64_t slots = 0;
  for (const Supervisor& supervisor : snapshot.supervisors) slots += std::ssize(supervisor.ports);
  if (slots > kMaxSlots || snapshot.supervisors.size() > kMaxSupervisors) {
    throw Error(fmt::format("there are {} supervisors with {} slots; the limits are {} and {}",
                            snapshot.supervisors.size(), slots, kMaxSupervisors, kMaxSlots));
  }
  const Cluster cluster(snapshot);
  for (const Shape& shape : cluster.shapes()) {
    const auto workers = std::max(std::min<std::int64_t>(shape.wanted_workers(), slots),
                                  std::ssize(shape.spec->assignment));
    if (workers * std::ssize(shape.parts) <= kMaxComponentsTimesWorkers) continue;
    throw Error(
        fmt::format("'{}' has {} components on {} workers; the limit of their product is {}",
                    shape.id, shape.parts.size(), workers, kMaxComponentsTimesWorkers));
  }
  const ResourceBook book(cluster, ResourceBook::Defaults::none);
}

Decisions read_decisions(std::string_view json) {
  const Value value = model::parse_value(json);
  Decisions decisions;
  for (const Reader& item : Reader(value, "").at("topologies").items(kMaxTopologies)) {
    const auto [entry, is_new] = decisions.try_emplace(item.at("id").name());
    if (!is_new) item.at("id").refuse(fmt::format("repeats '{}'", entry->first));
    Decision& decision = entry->second;
    decision.assignment = read_workers(item.at("assignment").items(kMaxSlots), [](auto&&...) {});
    for (const Reader& reason : item.items_of("reasons")) decision.reasons.push_back(reason.name());
    for (const Reader& note : item.items_of("explanations")) {
      decision.explanations[read_executor(note.at("executor"))] = note.at("reason").name();
    }
  }
  return decisions;
}

}  // namespace gale::scheduler
