// What holds for every scheduler, on seeded random clusters through a loss and a join.

#include <gmock/gmock.h>

#include <random>

#include "scheduler/clusters.hpp"
#include "scheduler/plan_format.hpp"

namespace gale::scheduler {
namespace {

constexpr const char* kCpu = "topology.component.cpu.pcore.percent";

class RandomClusters : public testing::TestWithParam<BuiltIn> {
 protected:
  int upto(int most) { return std::uniform_int_distribution(1, most)(random_); }
  bool one_in(int count) { return upto(count) == 1; }
  static bool is(std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, GetParam().name) > 0;
  }

  Supervisor random_supervisor(int number) {
    Supervisor supervisor = supervisors({{fmt::format("s{}", number), upto(5) - 1}}).front();
    if (one_in(4)) supervisor.host = "shared";
    supervisor.rack = supervisor.host < "s3" ? "r1" : "r2";
    supervisor.cpu = 100 * upto(6);
    return supervisor;
  }

  Topology random_topology() {
    Topology topology{upto(6)};
    TaskId next = upto(3);
    for (const char* id : {"__acker", "p", "q", "r", "s"}) {
      if (one_in(4)) continue;
      const int tasks = upto(7) - 1;
      Component& component = topology.components.emplace_back(
          Component{id, model::partition_tasks(next, tasks, upto(4))});
      next += tasks + upto(2) - 1;
      if (one_in(2)) component.load = upto(20) / 10.0;
      if (one_in(2)) component.config.set(kCpu, 10 * upto(9));
      if (one_in(8)) component.config.set("task.on.differ.node", true);
      const std::string source =
          topology.components[upto(static_cast<int>(topology.components.size())) - 1].id;
      topology.edges.push_back(
          {source, id, static_cast<GroupingKind>(upto(9) - 1), static_cast<double>(upto(100))});
    }
    topology.config.set("topology.priority", upto(3));
    if (one_in(6)) topology.config.set("isolation.scheduler.machines", List{"s1", "s2", "shared"});
    if (topology.components.size() > 2 && one_in(4)) {
      topology.config.set("topology.ras.constraints",
                          Map{{topology.components[1].id,
                               Map{{"incompatibleComponents", List{topology.components[2].id}}}}});
    }
    return topology;
  }

  Snapshot random_snapshot(unsigned seed) {
    random_.seed(seed);
    Snapshot snapshot{.explain = true};
    for (int number = upto(6); number > 0; --number)
      snapshot.supervisors.push_back(random_supervisor(number));
    for (int number = upto(3); number > 0; --number)
      snapshot.topologies[fmt::format("t{}", number)] = random_topology();
    if (one_in(4)) snapshot.blacklist = {"s2"};
    if (is({"isolation"}) || one_in(5))
      snapshot.config.set("isolation.scheduler.machines", Map{{"t1", upto(2)}});
    return snapshot;
  }

  Snapshot shuffled(Snapshot snapshot) {
    std::ranges::shuffle(snapshot.supervisors, random_);
    for (Supervisor& supervisor : snapshot.supervisors)
      std::ranges::shuffle(supervisor.ports, random_);
    for (auto& [id, topology] : snapshot.topologies) {
      std::ranges::shuffle(topology.components, random_);
      std::ranges::shuffle(topology.edges, random_);
      for (Component& component : topology.components)
        std::ranges::shuffle(component.executors, random_);
      for (auto& [slot, executors] : topology.assignment) std::ranges::shuffle(executors, random_);
    }
    return snapshot;
  }

  /// One executor of a running topology.
  struct Placed {
    const std::string& id;
    const Topology& topology;
    const Component& component;
    const Slot& slot;
    const Supervisor& supervisor;
  };

  static std::vector<Placed> placed_in(const Snapshot& snapshot) {
    std::vector<Placed> all;
    for (const auto& [id, topology] : snapshot.topologies) {
      for (const auto& [slot, executors] : topology.assignment) {
        const Supervisor& supervisor =
            *std::ranges::find(snapshot.supervisors, slot.supervisor, &Supervisor::id);
        for (const Component& component : topology.components) {
          for (const Executor executor : component.executors) {
            if (std::ranges::count(executors, executor) > 0)
              all.push_back({id, topology, component, slot, supervisor});
          }
        }
      }
    }
    return all;
  }

  static void expect_apart_where_they_must_be(const Snapshot& snapshot, const Placed& one,
                                              const Placed& other) {
    const bool is_same_topology = one.id == other.id;
    if (is({"jstorm", "traffic"}) && &one.component == &other.component &&
        one.component.config.contains("task.on.differ.node")) {
      EXPECT_NE(one.slot.supervisor, other.slot.supervisor);
    }
    if (is({"resource-aware", "traffic"}) && is_same_topology &&
        one.topology.config.contains("topology.ras.constraints") &&
        &one.component == &one.topology.components[1] &&
        &other.component == &one.topology.components[2]) {
      EXPECT_NE(one.slot, other.slot);
    }
    if (is({"isolation", "traffic"}) && one.id == "t1" && !is_same_topology &&
        snapshot.config.contains("isolation.scheduler.machines")) {
      EXPECT_NE(one.supervisor.host, other.supervisor.host);
    }
  }

  static void expect_hard_rules_hold(const Snapshot& snapshot) {
    std::map<std::string, double> cpu;
    const std::vector<Placed> all = placed_in(snapshot);
    for (const Placed& one : all) {
      EXPECT_FALSE(snapshot.blacklist.contains(one.supervisor.host));
      cpu[one.supervisor.id] += one.component.config.get(kCpu, is({"traffic"}) ? 0.0 : 10.0);
      EXPECT_TRUE(!is({"resource-aware", "traffic"}) ||
                  cpu[one.supervisor.id] <= one.supervisor.cpu);
      if (is({"jstorm", "traffic"}) &&
          one.topology.config.contains("isolation.scheduler.machines")) {
        EXPECT_THAT(one.supervisor.host, testing::AnyOf("s1", "s2", "shared"));
      }
      for (const Placed& other : all) {
        if (&one != &other) expect_apart_where_they_must_be(snapshot, one, other);
      }
    }
  }

  void expect_a_sound_round(Rounds& rounds) {
    Rounds reordered(rounds.scheduler, Topology());
    reordered.snapshot = shuffled(rounds.snapshot);
    Rounds reread = reordered;
    reread.snapshot = read_snapshot(write_snapshot(reordered.snapshot));
    const std::string result = rounds.again();
    EXPECT_EQ(reordered.again(), result);
    EXPECT_EQ(reread.again(), result);
    expect_hard_rules_hold(rounds.snapshot);
    for (const auto& [id, decision] : rounds.last) {
      EXPECT_TRUE(decision.status == Status::scheduled || !decision.reasons.empty());
      for (const auto& [executor, why] : decision.explanations)
        EXPECT_THAT(why, testing::Not(testing::HasSubstr("no reason")));
    }
    EXPECT_EQ(rounds.again(), result) << "a second round changed it";
  }

 private:
  std::mt19937 random_;
};

INSTANTIATE_TEST_SUITE_P(, RandomClusters,
                         testing::ValuesIn(built_ins().begin(), built_ins().end()),
                         [](const auto& built_in) {
                           return std::string(
                               built_in.param.name.substr(0, built_in.param.name.find('-')));
                         });

TEST_P(RandomClusters, ResultsAreValidLawfulOrderFreeAndStable) {
  for (unsigned seed = 0; seed < (is({"traffic"}) ? 14 : 150) && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Rounds rounds(GetParam().schedule, Topology());
    rounds.snapshot = random_snapshot(seed);
    expect_a_sound_round(rounds);

    const std::string lost = rounds.snapshot.supervisors.back().id;
    rounds.snapshot.supervisors.pop_back();
    for (auto& [id, topology] : rounds.snapshot.topologies) {
      std::erase_if(topology.assignment,
                    [&](const auto& worker) { return worker.first.supervisor == lost; });
    }
    expect_a_sound_round(rounds);

    rounds.snapshot.supervisors.push_back(random_supervisor(9));
    expect_a_sound_round(rounds);
  }
}

}  // namespace
}  // namespace gale::scheduler
