#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "model/json.hpp"
#include "scheduler/clusters.hpp"
#include "scheduler/cost.hpp"

namespace gale::scheduler {
namespace {

using testing::HasSubstr;

Quality quality(const Rounds& rounds, const Assignment& assignment) {
  const Cluster cluster(rounds.snapshot);
  return quality_of(cluster, cluster.shapes().front(), assignment);
}

Quality quality(Rounds& rounds) { return quality(rounds, rounds["t"].assignment); }

double imbalance_cap(const Rounds& rounds, std::size_t workers) {
  const std::vector<double> loads = executor_loads(Cluster(rounds.snapshot).shapes().front());
  return load_cap(loads, workers) * static_cast<double>(workers) /
         static_cast<double>(loads.size());
}

TEST(Cost, FollowsTheModelForEachGrouping) {
  // Two of three producers and one of four consumers, the lowest, are on host a.
  const Assignment assignment = {{{"a", 6700}, {{1, 1}, {4, 4}}},
                                 {{"a", 6701}, {{2, 2}}},
                                 {{"b", 6700}, {{3, 3}, {5, 5}, {6, 6}, {7, 7}}}};
  struct Case {
    GroupingKind grouping;
    double between_hosts;
    double between_workers;
  };
  for (const auto& [grouping, hosts, workers] :
       {Case{GroupingKind::shuffle, 5, 5}, Case{GroupingKind::fields, 7, 8},
        Case{GroupingKind::global, 4, 8}, Case{GroupingKind::all, 12, 16}}) {
    Rounds rounds(schedule_traffic, chain(3, {{"p", 3}, {"q", 4}}));
    rounds.snapshot.supervisors = supervisors({{"a", 2}, {"b", 1}});
    rounds["t"].edges = {{"p", "q", grouping, 12}};
    const Quality measured = quality(rounds, assignment);
    EXPECT_NEAR(measured.between_hosts, hosts, 1e-9);
    EXPECT_NEAR(measured.cost, hosts + (workers / 4), 1e-9);
    EXPECT_NEAR(measured.imbalance, 4 / (7.0 / 3), 1e-9);
  }
}

TEST(Traffic, PlacesColoursAsStormDoesWhereThatIsBest) {
  EXPECT_EQ(Rounds(schedule_traffic, colours(2)).on({{"a", 4}, {"b", 4}}),
            "a:6700 {1, 3-4, 7, 9, 11} b:6700 {2, 5-6, 8, 10, 12}");
}

TEST(Traffic, CutsTheLightEdgeAndBalancesLoadNotCounts) {
  Rounds rounds(schedule_traffic, chain(2, {{"p", 1}, {"q", 1}, {"r", 1}, {"s", 1}}));
  rounds["t"].edges[0].rate = rounds["t"].edges[2].rate = 100;
  rounds.on({{"a", 1}, {"b", 1}});
  EXPECT_NEAR(quality(rounds).between_hosts, 1, 1e-9);

  for (Component& component : rounds["t"].components) component.load = component.id == "p" ? 3 : 1;
  rounds.rebalance(Rebalance::plain);
  EXPECT_THAT(rounds.again(), testing::AllOf(HasSubstr("{1}"), HasSubstr("{2, 3, 4}")));
  EXPECT_THAT(rounds.reason(), HasSubstr("it moves 1 of the executors"));
}

/// Seven executors with random loads and edges.
Topology small_topology(std::mt19937& random, int workers) {
  Topology topology = chain(workers, {{"p", 2}, {"q", 1}, {"r", 3}, {"s", 1}});
  topology.edges.push_back({"p", "s"});
  for (Component& component : topology.components)
    component.load = 1.0 + static_cast<double>(random() % 5);
  for (Edge& edge : topology.edges) {
    edge.grouping = static_cast<GroupingKind>(random() % 9);
    edge.rate = 1.0 + static_cast<double>(random() % 100);
  }
  return topology;
}

/// The least `objective` of all the ways to fill these slots that keep to the cap.
double best_possible(const Rounds& rounds, const Assignment& like,
                     const std::function<double(const Assignment&, const Quality&)>& objective) {
  const Cluster cluster(rounds.snapshot);
  const double cap = imbalance_cap(rounds, like.size());
  double best = 1e18;
  for (int code = 0; code < static_cast<int>(std::pow(like.size(), 7)); ++code) {
    Assignment candidate;
    for (int task = 1, rest = code; task <= 7; ++task, rest /= static_cast<int>(like.size())) {
      candidate[std::next(like.begin(), rest % std::ssize(like))->first].push_back({task, task});
    }
    const Quality measured = quality_of(cluster, cluster.shapes().front(), candidate);
    if (candidate.size() == like.size() && measured.imbalance <= cap + 1e-9)
      best = std::min(best, objective(candidate, measured));
  }
  return best;
}

TEST(Traffic, FindsTheOptimumOfSmallProblems) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    Rounds rounds(schedule_traffic, small_topology(random, 3));
    rounds.on({{"a", 2}, {"b", 1}});
    EXPECT_LE(quality(rounds).imbalance, imbalance_cap(rounds, 3) + 1e-6) << "seed " << seed;
    EXPECT_NEAR(quality(rounds).cost,
                best_possible(rounds, rounds["t"].assignment,
                              [](const Assignment&, const Quality& q) { return q.cost; }),
                1e-6)
        << "seed " << seed;
  }
}

TEST(Traffic, MovesTheFewestThatRestoreBalanceWhenANodeComesOrGoes) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    Rounds rounds(schedule_traffic, small_topology(random, 3));
    rounds.on({{"a", 1}, {"b", 1}});
    for (const std::map<std::string, int>& slots :
         {std::map<std::string, int>{{"a", 1}, {"b", 1}, {"c", 1}}, {{"b", 1}, {"c", 1}}}) {
      Assignment alive = rounds["t"].assignment;
      std::erase_if(alive,
                    [&](const auto& worker) { return !slots.contains(worker.first.supervisor); });
      rounds.on(slots);
      const auto moved = [&](const Assignment& after, const Quality&) {
        return static_cast<double>(moves_between(alive, after).size());
      };
      EXPECT_EQ(rounds["t"].assignment.size(), slots.size());
      EXPECT_LE(quality(rounds).imbalance, imbalance_cap(rounds, slots.size()) + 1e-6)
          << "seed " << seed;
      EXPECT_EQ(moved(rounds["t"].assignment, {}),
                best_possible(rounds, rounds["t"].assignment, moved))
          << "seed " << seed;
    }
  }
}

TEST(Traffic, ALostWorkerComesBackWholeInASpareSlot) {
  Rounds rounds(schedule_traffic, colours(2));
  rounds.on({{"a", 1}, {"b", 1}});
  EXPECT_EQ(rounds.on({{"b", 2}, {"c", 1}}),
            "b:6700 {2, 5-6, 8, 10, 12} c:6700 {1, 3-4, 7, 9, 11}");
}

TEST(Traffic, ARebalanceMovesNothingThatGainsNothing) {
  Rounds rounds(schedule_traffic, chain(3, {{"p", 3}, {"q", 6}}));
  rounds["t"].assignment = {{{"a", 6700}, {{3, 3}, {4, 4}, {9, 9}}},
                            {{"b", 6700}, {{1, 1}, {7, 7}, {8, 8}}},
                            {{"c", 6700}, {{2, 2}, {5, 5}, {6, 6}}}};
  const std::string before = rounds.on({{"a", 1}, {"b", 1}, {"c", 1}});
  for (const Rebalance kind : {Rebalance::plain, Rebalance::reassign}) {
    rounds.rebalance(kind);
    EXPECT_EQ(rounds.again(), before);
  }
}

TEST(Traffic, ByOptInWorkReturnsOneWorkerARoundAndThenStaysPut) {
  Rounds rounds(schedule_traffic, colours(6));
  const std::string crowded = rounds.on({{"a", 4}, {"b", 4}});
  EXPECT_EQ(rounds.on({{"a", 4}, {"b", 4}, {"c", 4}}), crowded);
  rounds.snapshot.config.set("nimbus.even.rebalance.idle.supervisor.enabled", true);
  std::vector<std::ptrdiff_t> workers_on_c(4);
  for (std::ptrdiff_t& count : workers_on_c) count = std::ranges::count(rounds.again(), 'c');
  EXPECT_THAT(workers_on_c, testing::ElementsAre(1, 2, 2, 2));
}

TEST(Traffic, ServesByPriorityAndRefusesWhatWouldOvercommit) {
  Rounds rounds(schedule_traffic, {{"a", chain(2, {{"c", 2}})}, {"b", chain(2, {{"c", 2}})}});
  rounds.snapshot.config.set("topology.component.cpu.pcore.percent", 150);
  rounds["b"].config.set("topology.priority", 1);
  EXPECT_EQ(rounds.on({{"n", 4}}), "a:  | b: n:6700 {1} n:6701 {2}");
  EXPECT_THAT(rounds.reason("a"), HasSubstr("no supervisor with a free slot has the resources"));
}

TEST(Traffic, FindsTheSupervisorThatHasWhatAComponentNeeds) {
  Rounds rounds(schedule_traffic, chain(2, {{"p", 3}, {"q", 1}}));
  rounds["t"].components[1].config.set("topology.component.resources.map", Map{{"gpu", 1}});
  rounds.snapshot.supervisors = supervisors({{"a", 4}, {"b", 4}, {"c", 1}});
  rounds.snapshot.supervisors[2].resources = {{"gpu", 1}};
  EXPECT_THAT(rounds.again(), testing::ContainsRegex("c:6700 \\{[0-9], 4\\}"));
}

Rounds demanding(int workers, int executors, const std::map<std::string, int>& cpus) {
  Rounds rounds(schedule_traffic, chain(workers, {{"c", executors}}));
  rounds["t"].config.set("topology.component.cpu.pcore.percent", 100);
  for (const auto& [id, cpu] : cpus) {
    rounds.snapshot.supervisors.push_back(
        {.id = id, .host = id.substr(0, 1), .ports = {6700, 6701}, .cpu = cpu});
  }
  return rounds;
}

TEST(Traffic, GivesUpSpreadingBeforeItGivesUpATopology) {
  EXPECT_EQ(demanding(2, 4, {{"a1", 200}, {"a2", 200}, {"b", 100}}).again(),
            "a1:6700 {1, 3} a2:6700 {2, 4}");

  Rounds single = demanding(1, 2, {{"a", 100}, {"b", 200}});
  Rounds isolated = single;
  single["t"].config.set("use.single.node.assignment", true);
  EXPECT_EQ(single.again(), "b:6700 {1, 2}");
  isolated.snapshot.config.set("isolation.scheduler.machines", Map{{"t", 1}});
  EXPECT_EQ(isolated.again(), "b:6700 {1, 2}");

  Rounds survivor = demanding(2, 6, {{"a", 100}, {"c", 300}, {"d", 300}});
  survivor["t"].assignment = {{{"a", 6700}, {{1, 1}}}};
  EXPECT_EQ(survivor.again(), "c:6700 {1, 3, 5} d:6700 {2, 4, 6}");

  Rounds too_few = demanding(2, 6, {{"a", 200}, {"b", 200}, {"c", 200}});
  EXPECT_EQ(too_few.again(), "");
  EXPECT_THAT(too_few.reason(), HasSubstr("lack 200 CPU; raise topology.workers to 3"));
}

TEST(Traffic, ARuleThatIsBrokenAlreadyExcusesNoOther) {
  Rounds rounds = demanding(2, 4, {{"a", 1000}, {"b", 100}});
  rounds["t"].config.set("topology.ras.constraints",
                         model::parse_value(R"({"c": {"maxNodeCoLocationCnt": 2}})"));
  rounds["t"].assignment = {{{"a", 6700}, rounds["t"].components[0].executors}};
  rounds.again();
  EXPECT_EQ((rounds["t"].assignment[{"b", 6700}].size()), 1);
}

TEST(Traffic, LeavesAWorkerOnAMissingSupervisorAloneAndAddsNothingToABlacklistedOne) {
  Rounds rounds(schedule_traffic, chain(2, {{"c", 6}}));
  rounds["t"].assignment = {{{"a", 6700}, {{1, 1}, {2, 2}}}, {{"b", 6700}, {{3, 3}, {4, 4}}}};
  Rounds blacklisted = rounds;
  blacklisted.snapshot.blacklist = {"a"};
  EXPECT_EQ(rounds.on({{"a", 0}, {"b", 1}}), "a:6700 {1, 2} b:6700 {3, 4, 5, 6}");
  EXPECT_EQ(blacklisted.on({{"a", 1}, {"b", 1}}), "a:6700 {1, 2} b:6700 {3, 4, 5, 6}");
}

TEST(Traffic, KeepsEachOfManyChainsOnOneHost) {
  Topology chains{200};
  std::map<std::string, int> slots;
  for (int number = 0; number < 2000; ++number) {
    const auto name = [](int index) { return std::to_string(index * 7919 % 2000); };
    chains.components.push_back({name(number), {{number + 1, number + 1}}});
    if (number % 10 > 0)
      chains.edges.push_back({name(number - 1), name(number), GroupingKind::fields});
    slots[std::to_string(number / 10)] = 1;
  }
  Rounds rounds(schedule_traffic, chains);
  rounds.on(slots);
  EXPECT_EQ(quality(rounds).cost, 0);
}

TEST(Traffic, AConstraintBeatsTheCapAndSaysSo) {
  Rounds rounds(schedule_traffic, chain(2, {{"p", 1}, {"q", 5}}));
  rounds["t"].config.set("topology.ras.constraints",
                         model::parse_value(R"({"p": {"incompatibleComponents": ["q"]}})"));
  rounds.snapshot.explain = true;
  EXPECT_THAT(rounds.on({{"a", 2}}), HasSubstr("{2, 3, 4, 5, 6}"));
  EXPECT_THAT(rounds.reason(), HasSubstr("allow no better balance"));
  EXPECT_THAT(rounds.last["t"].explanations.at({2, 2}),
              HasSubstr("but a constraint or a resource rules it out"));
}

TEST(Traffic, GivesAnIsolatedTopologyHostsOfItsOwn) {
  Rounds rounds(schedule_traffic, {{"other", chain(2, {{"c", 2}})}});
  rounds.on({{"a", 2}, {"b", 2}});
  rounds["t"] = chain(4, {{"c", 4}});
  rounds.snapshot.config.set("isolation.scheduler.machines", Map{{"t", 2}});
  const std::string isolated = rounds.on({{"a", 2}, {"b", 2}, {"c", 2}});
  EXPECT_THAT(
      isolated,
      testing::MatchesRegex(
          "other: b:6700 \\{.\\} b:6701 \\{.\\} \\| t: a:6700 .* a:6701 .* c:6700 .* c:6701 .*"));
  EXPECT_EQ(rounds.again(), isolated);
}

TEST(Traffic, MeasurementsReplaceHints) {
  model::TopologySpec spec = test::colours(2);
  spec.components[1].load = 9;
  spec.components[2].inputs[0].grouping = GroupingKind::all;
  const model::Measurements measured{{{"blue", 0.5}},
                                     {{{"blue", "green"}, 100}, {{"green", "yellow"}, 600}}};
  const Topology topology = topology_of(spec, measured);
  EXPECT_EQ(topology.components[0].load, 0.5);
  EXPECT_EQ(topology.components[1].load, std::nullopt);
  EXPECT_EQ(topology.edges[1].rate, 100) << "six tasks each got a copy";
  EXPECT_EQ(measurements_in(topology).rates, measured.rates);
}

}  // namespace
}  // namespace gale::scheduler
