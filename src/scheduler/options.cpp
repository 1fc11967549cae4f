#include "scheduler/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <climits>

#include "model/json.hpp"
#include "scheduler/reader.hpp"

namespace gale::scheduler {
namespace {

constexpr const char* kMachines = "isolation.scheduler.machines";

/// The settings that reach one place, narrowest first.
class Layers {
 public:
  explicit Layers(const Config& cluster) : configs_{nullptr, nullptr, &cluster} {}
  Layers(const Config& cluster, const std::string& id, const Topology& topology,
         const Component* component)
      : configs_{component != nullptr ? &component->config : nullptr, &topology.config, &cluster},
        id_(&id),
        component_(component) {}

  std::optional<Reader> find(std::string_view key) const {
    for (std::size_t layer = 0; layer < configs_.size(); ++layer) {
      const Config* config = configs_.at(layer);
      if (config == nullptr || !config->contains(key)) continue;
      return Reader(config->entries().find(key)->second, fmt::format("{}: {}", owner(layer), key));
    }
    return std::nullopt;
  }

  void read(std::string_view key, bool& flag) const {
    if (const auto value = find(key)) flag = value->boolean();
  }
  void read(std::string_view key, int& number, int least) const {
    if (const auto value = find(key)) number = value->integer(least, INT_MAX);
  }
  void read(std::string_view key, std::set<std::string>& names) const {
    if (const auto value = find(key)) read_names(*value, names);
  }
  template <class Amount>
    requires std::assignable_from<Amount&, double>
  void read(std::string_view key, Amount& amount) const {
    if (const auto value = find(key)) amount = value->resource();
  }
  std::vector<std::pair<std::string, Reader>> entries(std::string_view key) const {
    const auto value = find(key);
    return value ? value->entries() : std::vector<std::pair<std::string, Reader>>();
  }

  /// A list, or one name by itself.
  static void read_names(const Reader& value, std::set<std::string>& names) {
    const bool is_one = value.value().type() == Type::string;
    for (const Reader& item : is_one ? std::vector{value} : value.items())
      names.insert(item.name());
  }

 private:
  std::string owner(std::size_t layer) const {
    if (layer == 2 || id_ == nullptr) return "the cluster's config";
    return layer == 1 || component_ == nullptr
               ? fmt::format("the config of '{}'", *id_)
               : fmt::format("the config of '{}' in '{}'", component_->id, *id_);
  }

  std::array<const Config*, 3> configs_;
  const std::string* id_ = nullptr;
  const Component* component_ = nullptr;
};

void require_component(const Topology& topology, const std::string& name, const Reader& place) {
  if (std::ranges::find(topology.components, name, &Component::id) != topology.components.end())
    return;
  std::vector<std::string> ids;
  std::ranges::transform(topology.components, std::back_inserter(ids), &Component::id);
  std::ranges::sort(ids);
  place.refuse_component(name, ids);
}

Pin read_pin(const Reader& item, const Topology& topology, Allowance allowance) {
  // JStorm's own API stores each one as a string of JSON.
  Value parsed;
  if (item.value().type() == Type::string) parsed = model::value_from_argument(item.value().str());
  const Reader worker = parsed.is_null() ? item : Reader(parsed, item.path());
  worker.expect_fields({"componentToNum", "hostName", "port", "mem", "cpu", "jvm"});

  Pin pin{.allowance = allowance};
  for (const auto& [component, count] : worker.at("componentToNum").entries()) {
    require_component(topology, component, worker);
    pin.executors[component] = count.integer(0, INT_MAX);
  }
  if (const auto host = worker.find("hostName")) pin.host = host->name();
  // JStorm writes 0 for what was not set.
  if (const auto port = worker.find("port"); port && port->amount() > 0)
    pin.port = port->integer(1, 65535);
  if (const auto bytes = worker.find("mem"); bytes && bytes->amount() > 0) {
    pin.allowance.memory_bytes = static_cast<std::int64_t>(bytes->amount());
  }
  if (const auto cpu = worker.find("cpu"); cpu && cpu->amount() > 0)
    pin.allowance.cpu_slots = cpu->integer(1, INT_MAX);
  return pin;
}

void read_jstorm_options(const Layers& layers, const Topology& topology, TopologyOptions& options) {
  if (const auto bytes = layers.find("worker.memory.size")) {
    options.allowance.memory_bytes = static_cast<std::int64_t>(bytes->amount());
  }
  if (const auto cpu = layers.find("worker.cpu.slot.num"))
    options.allowance.cpu_slots = cpu->integer(1, INT_MAX);
  layers.read("jstorm.reserve.workers", options.reserved_slots, 0);
  layers.read("use.old.assignment", options.use_old_assignment);
  layers.read("use.single.node.assignment", options.single_node);
  // As a map, the same key is Storm's, for the whole cluster.
  if (const auto hosts = layers.find(kMachines); hosts && hosts->value().type() != Type::map) {
    Layers::read_names(*hosts, options.only_hosts);
  }
  if (const auto pins = layers.find("use.userdefine.assignment")) {
    for (const Reader& item : pins->items())
      options.pins.push_back(read_pin(item, topology, options.allowance));
    if (std::ssize(options.pins) > topology.workers) {
      pins->refuse(fmt::format("pins {} workers, but the topology has {}", options.pins.size(),
                               topology.workers));
    }
  }
}

void read_constraints(const Reader& constraints, const Topology& topology, const std::string& own,
                      ComponentOptions& options) {
  if (constraints.value().type() == Type::list) {  // the older form: pairs that must stay apart
    for (const Reader& pair : constraints.items()) {
      const std::vector<Reader> names = pair.items(2);
      if (names.size() == 2 && names[0].name() == own) options.incompatible.insert(names[1].name());
    }
  } else if (const auto entry = constraints.find(own)) {
    entry->expect_fields({"incompatibleComponents", "maxNodeCoLocationCnt"});
    if (const auto others = entry->find("incompatibleComponents"))
      Layers::read_names(*others, options.incompatible);
    if (const auto most = entry->find("maxNodeCoLocationCnt"))
      options.most_per_supervisor = most->integer(1, INT_MAX);
  }
  for (const std::string& other : options.incompatible)
    require_component(topology, other, constraints);
}

}  // namespace

ClusterOptions cluster_options(const Config& cluster) {
  const Layers layers(cluster);
  ClusterOptions options;
  if (const auto machines = layers.find(kMachines);
      machines && machines->value().type() == Type::map) {
    for (const auto& [name, hosts] : machines->entries())
      options.isolated_hosts[name] = hosts.integer(1, 1'000'000);
  }

  layers.read("supervisor.cpu.capacity", options.cpu_capacity);
  layers.read("supervisor.memory.capacity.mb", options.memory_capacity_mb);
  for (const auto& [name, amount] : layers.entries("supervisor.resources.map")) {
    options.named_capacities[name] = amount.resource();
  }
  layers.read("storm.worker.min.cpu.pcore.percent", options.least_worker_cpu);
  for (const auto& [user, pool] : layers.entries("resource.aware.scheduler.user.pools")) {
    pool.expect_fields({"cpu", "memory"});
    if (const auto cpu = pool.find("cpu")) options.guarantees[user].cpu = cpu->amount();
    if (const auto memory = pool.find("memory"))
      options.guarantees[user].memory_mb = memory->amount();
  }
  layers.read("resource.aware.scheduler.max.topology.scheduling.attempts",
              options.scheduling_attempts, 1);

  int stable_rounds = 3;
  double supervisor_period_secs = 3;
  layers.read("nimbus.even.rebalance.idle.supervisor.enabled", options.use_idle_supervisors);
  layers.read("nimbus.even.rebalance.max.free.per.topology", options.most_idle_moves, INT_MIN);
  layers.read("nimbus.even.rebalance.idle.supervisor.min.stable.rounds", stable_rounds, INT_MIN);
  layers.read("supervisor.monitor.frequency.secs", supervisor_period_secs);
  options.idle_uptime_secs = stable_rounds * std::max(1.0, supervisor_period_secs);

  layers.read("nimbus.monitor.freq.secs", options.round_period_secs);
  options.round_period_secs = std::max(options.round_period_secs, 0.01);
  layers.read("blacklist.scheduler.tolerance.time.secs", options.blacklist_window_secs);
  layers.read("blacklist.scheduler.tolerance.count", options.blacklist_strikes, 1);
  layers.read("blacklist.scheduler.resume.time.secs", options.blacklist_secs);
  layers.read("blacklist.scheduler.assume.supervisor.bad.based.on.bad.slot",
              options.strike_for_missing_port);
  layers.read("blacklist.scheduler.enable.send.assignment.failures",
              options.strike_for_failed_delivery);
  return options;
}

TopologyOptions topology_options(const Config& cluster, const std::string& id,
                                 const Topology& topology) {
  const Layers layers(cluster, id, topology, nullptr);
  TopologyOptions options;
  read_jstorm_options(layers, topology, options);
  layers.read("topology.priority", options.priority, INT_MIN);
  layers.read("topology.scheduler.favored.nodes", options.favoured_hosts);
  layers.read("topology.scheduler.unfavored.nodes", options.unfavoured_hosts);
  layers.read("topology.worker.max.heap.size.mb", options.max_heap_mb);
  layers.read("topology.ras.one.executor.per.worker", options.one_executor_per_worker);
  layers.read("topology.ras.one.component.per.worker", options.one_component_per_worker);
  if (const auto strategy = layers.find("topology.scheduler.strategy")) {
    options.most_constrained_first = strategy->name().ends_with("ConstraintSolverStrategy");
  }

  int search_cap = 100'000;
  Layers(cluster).read("resource.aware.scheduler.constraint.max.state.search", search_cap, 0);
  layers.read("topology.ras.constraint.max.state.search", options.most_backtracks, 0);
  options.most_backtracks = std::min(options.most_backtracks, search_cap);

  if (const auto constraints = layers.find("topology.ras.constraints");
      constraints && constraints->value().type() == Type::map) {
    for (const auto& [name, entry] : constraints->entries())
      require_component(topology, name, *constraints);
  }
  return options;
}

ComponentOptions component_options(const Config& cluster, const std::string& id,
                                   const Topology& topology, const Component& component) {
  const Layers layers(cluster, id, topology, &component);
  ComponentOptions options;
  layers.read("topology.component.cpu.pcore.percent", options.cpu);
  layers.read("topology.component.resources.onheap.memory.mb", options.on_heap_mb);
  layers.read("topology.component.resources.offheap.memory.mb", options.off_heap_mb);
  for (const auto& [name, value] : layers.entries("topology.component.resources.map")) {
    // Storm's builders put the standard demands here too, under these names.
    const double amount = value.resource();
    if (name.ends_with("cpu.pcore.percent")) {
      options.cpu = amount;
    } else if (name.ends_with("onheap.memory.mb")) {
      options.on_heap_mb = amount;
    } else if (name.ends_with("offheap.memory.mb")) {
      options.off_heap_mb = amount;
    } else {
      options.named_demands[name] = amount;
    }
  }

  layers.read("task.on.differ.node", options.on_different_nodes);
  std::set<std::string> spread;
  layers.read("topology.spread.components", spread);
  if (spread.contains(component.id)) options.most_per_supervisor = 1;
  if (const auto constraints = layers.find("topology.ras.constraints")) {
    read_constraints(*constraints, topology, component.id, options);
  }
  return options;
}

Config scheduling_keys_of(const Config& config) {
  constexpr std::array<std::string_view, 21> kPrefixes = {"blacklist.scheduler.",
                                                          "isolation.scheduler.",
                                                          "jstorm.reserve.workers",
                                                          "nimbus.even.rebalance.",
                                                          "nimbus.monitor.freq.secs",
                                                          "resource.aware.scheduler.",
                                                          "storm.worker.min.cpu.",
                                                          "supervisor.cpu.capacity",
                                                          "supervisor.memory.capacity.mb",
                                                          "supervisor.monitor.frequency.secs",
                                                          "supervisor.resources.map",
                                                          "task.on.differ.node",
                                                          "topology.component.",
                                                          "topology.priority",
                                                          "topology.ras.",
                                                          "topology.scheduler.",
                                                          "topology.spread.components",
                                                          "topology.worker.max.heap.size.mb",
                                                          "use.old.assignment",
                                                          "use.single.node.assignment",
                                                          "use.userdefine.assignment"};
  Map entries = config.entries();
  std::erase_if(entries, [&](const auto& entry) {
    return std::ranges::none_of(
        kPrefixes, [&](std::string_view prefix) { return entry.first.starts_with(prefix); });
  });
  return Config(std::move(entries));
}

}  // namespace gale::scheduler
