#include <gmock/gmock.h>

#include "model/json.hpp"
#include "scheduler/clusters.hpp"
#include "support/expect.hpp"

namespace gale::scheduler {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

TEST(JStorm, GivesEachWorkerItsShareOfColours) {
  EXPECT_EQ(Rounds(schedule_jstorm, colours(2)).on({{"a", 4}, {"b", 4}}),
            "a:6700 {1, 3-4, 7, 9, 11} b:6700 {2, 5-6, 8, 10, 12}");
}

TEST(JStorm, SpreadingOutranksBalance) {
  EXPECT_EQ(Rounds(schedule_jstorm, chain(3, {{"p", 2}, {"q", 2}, {"r", 2}, {"s", 3}}))
                .on({{"a", 2}, {"b", 1}}),
            "a:6700 {1, 7} a:6701 {3, 5, 9} b:6700 {2, 4, 6, 8}");
}

TEST(JStorm, PutsNeighboursTogetherWhereStormDoesNot) {
  Topology pairs = chain(2, {{"b1", 1}, {"b2", 1}, {"s1", 1}, {"s2", 1}});
  pairs.edges = {{"s1", "b2"}, {"s2", "b1"}};
  EXPECT_EQ(Rounds(schedule_storm, pairs).on({{"a", 1}, {"b", 1}}), "a:6700 {1, 3} b:6700 {2, 4}");
  Rounds rounds(schedule_jstorm, pairs);
  rounds.snapshot.explain = true;
  EXPECT_EQ(rounds.on({{"a", 1}, {"b", 1}}), "a:6700 {1, 4} b:6700 {2, 3}");
  EXPECT_EQ(rounds.last["t"].explanations.at({3, 3}),
            "its worker had the most tasks that exchange tuples with this one");
}

TEST(JStorm, AWorkerThatLostAnExecutorIsReplacedWholeAndOneOnAMissingSupervisorIsKept) {
  Rounds rounds(schedule_jstorm, chain(2, {{"c", 4}}));
  rounds.on({{"a", 2}, {"b", 1}});
  rounds["t"].assignment[{"a", 6700}] = {{1, 1}};
  rounds.snapshot.supervisors[0].ports = {6701};
  rounds.snapshot.supervisors[1].ports = {};
  EXPECT_EQ(rounds.again(), "a:6701 {1, 3} b:6700 {2, 4}");
}

TEST(JStorm, APlainRebalanceKeepsWorkersAndOneThatReassignsDoesNot) {
  Rounds rounds(schedule_jstorm, chain(2, {{"c", 6}}));
  const std::string two = rounds.on({{"a", 1}, {"b", 1}, {"c", 1}});
  rounds["t"].workers = 3;
  rounds.rebalance(Rebalance::plain);
  EXPECT_EQ(rounds.again(), two);
  rounds.rebalance(Rebalance::reassign);
  EXPECT_EQ(rounds.again(), "a:6700 {1, 4} b:6700 {2, 5} c:6700 {3, 6}");
  rounds["t"].workers = 2;
  rounds.rebalance(Rebalance::plain);
  EXPECT_EQ(rounds.again(), "a:6700 {1, 3, 4} b:6700 {2, 5, 6}");

  rounds["t"].workers = 4;
  rounds.rebalance(Rebalance::reassign);
  EXPECT_EQ(rounds.again(), "a:6700 {1, 3, 4} b:6700 {2, 5, 6}")
      << "an attempt that fails changes nothing";
  EXPECT_THAT(rounds.reason(), HasSubstr("it needs 4 new workers, but has 3 free slots"));
}

TEST(JStorm, RecordsWhatEachWorkerIsAllowed) {
  Rounds rounds(schedule_jstorm, chain(2, {{"c", 2}}));
  rounds["t"]
      .config.set("worker.cpu.slot.num", 3)
      .set("use.userdefine.assignment",
           model::parse_value(R"([{"componentToNum": {"c": 1}, "mem": 1000}])"));
  rounds.on({{"a", 2}});
  EXPECT_THAT(rounds.last["t"].allowances.at({"a", 6700}), testing::FieldsAre(1000, 3));
  EXPECT_THAT(rounds.last["t"].allowances.at({"a", 6701}), testing::FieldsAre(2LL << 30, 3));
}

/// JStorm's placement options mean the same to `traffic`.
struct PlacementOptions : testing::TestWithParam<const char*> {
  void set(const std::string& key, const std::string& json) {
    rounds["t"].config.set(key, model::parse_value(json));
  }
  std::string slot_of(TaskId task) {
    for (const auto& [slot, executors] : rounds["t"].assignment) {
      if (std::ranges::count(executors, Executor{task, task}) > 0) return to_string(slot);
    }
    return "nowhere";
  }
  std::set<std::string> supervisors_used() {
    std::set<std::string> used;
    for (const auto& [slot, executors] : rounds["t"].assignment) used.insert(slot.supervisor);
    return used;
  }

  Rounds rounds{find_built_in(GetParam()).schedule, chain(3, {{"p", 2}, {"q", 4}})};
  std::map<std::string, int> cluster = {{"a", 2}, {"b", 3}, {"c", 2}};
};

INSTANTIATE_TEST_SUITE_P(, PlacementOptions, testing::Values("jstorm", "traffic"),
                         [](const auto& name) { return name.param; });

TEST_P(PlacementOptions, PinnedWorkersClaimTheLowestExecutorsAndFallBack) {
  set("use.userdefine.assignment", R"([{"componentToNum": {"q": 2}, "hostName": "c", "port": 6701},
      "{\"componentToNum\": {\"q\": 1, \"p\": 1}, \"hostName\": \"c\", \"port\": 6701, \"jvm\": \"-X\"}",
      {"componentToNum": {"q": 9}, "hostName": "gone"}])");
  const std::string first = rounds.on(cluster);
  EXPECT_EQ(slot_of(3), "c:6701");
  EXPECT_EQ(slot_of(4), "c:6701");
  EXPECT_EQ(slot_of(1), "c:6700");
  EXPECT_EQ(slot_of(5), "c:6700");
  EXPECT_EQ(slot_of(6), "b:6700");
  EXPECT_EQ(rounds.again(), first);
}

TEST_P(PlacementOptions, ContradictionsAreErrors) {
  const auto error = [&] { return test::error_of([&] { rounds.on(cluster); }); };
  set("use.userdefine.assignment", R"([{"componentToNum": {"qq": 1}}])");
  EXPECT_THAT(error(), HasSubstr("use.userdefine.assignment[0] names 'qq', which is no component"));
  set("use.userdefine.assignment",
      R"([{"componentToNum": {}}, {"componentToNum": {}}, {"componentToNum": {}}, {"componentToNum": {}}])");
  EXPECT_THAT(error(), HasSubstr("pins 4 workers, but the topology has 3"));
  set("use.userdefine.assignment", "null");
  set("use.single.node.assignment", "true");
  rounds["t"].components[0].config.set("task.on.differ.node", true);
  EXPECT_THAT(error(), HasSubstr("so 'p' cannot have task.on.differ.node"));
}

TEST_P(PlacementOptions, TheOldAssignmentIsUsedWhereItStillFits) {
  rounds["t"].previous = {{{"a", 6701}, {{1, 1}, {6, 6}}},
                          {{"c", 6709}, {{2, 2}, {5, 5}}},
                          {{"c", 6701}, {{3, 3}, {4, 4}}}};
  Rounds renamed = rounds;
  set("use.old.assignment", "true");
  EXPECT_EQ(rounds.on(cluster), "a:6701 {1, 6} c:6700 {2, 5} c:6701 {3, 4}");

  renamed["t"].config = rounds["t"].config;
  renamed["t"].previous_components = {{{2, 2}, "another"}};
  EXPECT_EQ(renamed.on(cluster), "a:6701 {1, 6} b:6700 {2, 5} c:6701 {3, 4}");
}

TEST_P(PlacementOptions, DifferentNodesIsHard) {
  rounds["t"].components[1].config.set("task.on.differ.node", true);
  EXPECT_EQ(rounds.on(cluster), "");
  EXPECT_THAT(rounds.reason(), HasSubstr("'q'"));
  rounds["t"].workers = 5;
  cluster["d"] = 1;
  rounds.on(cluster);
  std::set<char> used;
  for (const TaskId task : {3, 4, 5, 6}) used.insert(slot_of(task)[0]);
  EXPECT_THAT(used, testing::ElementsAre('a', 'b', 'c', 'd'));
}

TEST_P(PlacementOptions, ListedHostsAreWaitedFor) {
  set("isolation.scheduler.machines", R"(["c", "d"])");
  EXPECT_EQ(rounds.on({{"a", 9}}), "");
  EXPECT_THAT(rounds.reason(), HasSubstr("where it may run"));
  cluster["d"] = 1;
  rounds.on(cluster);
  EXPECT_THAT(supervisors_used(), testing::ElementsAre("c", "d"));
}

TEST_P(PlacementOptions, ASingleNodeIsTheEmptiestOrTheOneInUse) {
  set("use.single.node.assignment", "true");
  rounds.on(cluster);
  EXPECT_THAT(supervisors_used(), testing::ElementsAre("b"));
  rounds["t"].assignment.erase({"b", 6701});
  cluster["a"] = 9;
  rounds.on(cluster);
  EXPECT_THAT(supervisors_used(), testing::ElementsAre("b"));
  EXPECT_EQ(rounds.last["t"].status, Status::scheduled);
}

TEST_P(PlacementOptions, ReservedSlotsStayFree) {
  rounds.snapshot.config.set("jstorm.reserve.workers", 7);
  EXPECT_EQ(rounds.on(cluster), "");
  rounds.snapshot.config.set("jstorm.reserve.workers", 4);
  EXPECT_THAT(rounds.again(), StartsWith("a:6700"));
}

}  // namespace
}  // namespace gale::scheduler
