#include <gmock/gmock.h>

#include "scheduler/blacklist.hpp"
#include "scheduler/clusters.hpp"
#include "scheduler/storm_steps.hpp"
#include "support/expect.hpp"

namespace gale::scheduler {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Storm, DealsColoursOverTwoWorkers) {
  EXPECT_EQ(Rounds(schedule_storm, colours(2)).on({{"a", 4}, {"b", 4}}),
            "a:6700 {1, 3-4, 7, 9, 11} b:6700 {2, 5-6, 8, 10, 12}");

  Topology with_ackers = chain(2, {{"__acker", 2}, {"blue", 2}, {"green", 4}, {"yellow", 6}});
  with_ackers.components[2].executors = {{5, 6}, {7, 8}};
  EXPECT_EQ(Rounds(schedule_storm, with_ackers).on({{"a", 4}, {"b", 4}}),
            "a:6700 {1, 3, 5-6, 9, 11, 13} b:6700 {2, 4, 7-8, 10, 12, 14}");
}

TEST(StormAndJStorm, Deal300TasksOver50WorkersAlike) {
  std::map<std::string, int> slots;
  Assignment expected;
  for (int worker = 0; worker < 50; ++worker) {
    const std::string supervisor = fmt::format("s{:02}", worker % 10);
    slots[supervisor] = 5;
    for (int task = worker + 1; task <= 300; task += 50)
      expected[{supervisor, 6700 + (worker / 10)}].push_back({task, task});
  }
  for (const auto schedule : {schedule_storm, schedule_jstorm}) {
    EXPECT_EQ(Rounds(schedule, chain(50, {{"c1", 100}, {"c2", 100}, {"c3", 100}})).on(slots),
              show(expected));
  }
}

TEST(Storm, KeepsSurvivorsOfTheRightSize) {
  Rounds rounds(schedule_storm, colours(4));
  EXPECT_EQ(rounds.on({{"a", 2}, {"b", 2}, {"c", 2}}),
            "a:6700 {1, 7, 11} a:6701 {5-6, 10} b:6700 {2, 8, 12} c:6700 {3-4, 9}");
  Rounds jstorm = rounds;
  jstorm.scheduler = schedule_jstorm;
  EXPECT_EQ(rounds.on({{"b", 2}, {"c", 2}}),
            "b:6700 {2, 8, 12} b:6701 {1, 7, 11} c:6700 {3-4, 9} c:6701 {5-6, 10}");
  EXPECT_EQ(jstorm.on({{"b", 2}, {"c", 2}}),
            "b:6700 {2, 8, 12} b:6701 {5-6, 10} c:6700 {3-4, 9} c:6701 {1, 7, 11}");
}

TEST(Storm, SqueezesOntoSurvivorsWhereEvenAndJStormGiveUp) {
  Rounds storm(schedule_storm, colours(3));
  EXPECT_EQ(storm.on({{"a", 1}, {"b", 1}, {"c", 1}}),
            "a:6700 {1, 5-6, 9, 12} b:6700 {2, 7, 10} c:6700 {3-4, 8, 11}");
  for (const auto schedule : {schedule_even, schedule_jstorm}) {
    Rounds other = storm;
    other.scheduler = schedule;
    EXPECT_EQ(other.on({{"a", 1}, {"b", 1}}), "a:6700 {1, 5-6, 9, 12} b:6700 {2, 7, 10}");
    EXPECT_EQ(other.last["t"].status, Status::unscheduled);
    EXPECT_THAT(other.reason(), HasSubstr("free slot"));
  }
  EXPECT_EQ(storm.on({{"a", 1}, {"b", 1}}), "a:6700 {1, 3-4, 7, 9, 11} b:6700 {2, 5-6, 8, 10, 12}");
  EXPECT_EQ(storm.last["t"].status, Status::partial);
}

TEST(Storm, SpreadsOutAsTheClusterGrows) {
  Rounds rounds(schedule_storm, colours(4));
  EXPECT_EQ(rounds.on({{"a", 2}}), "a:6700 {1, 3-4, 7, 9, 11} a:6701 {2, 5-6, 8, 10, 12}");
  EXPECT_EQ(rounds.on({{"a", 2}, {"b", 1}}),
            "a:6700 {1, 5-6, 9, 12} a:6701 {3-4, 8, 11} b:6700 {2, 7, 10}");
  EXPECT_EQ(rounds.on({{"a", 2}, {"b", 1}, {"c", 2}}),
            "a:6700 {5-6, 12} a:6701 {3-4, 8, 11} b:6700 {2, 7, 10} c:6700 {1, 9}");
}

TEST(Storm, KeepsTheFirstOfWorkersThatAreEquallyRight) {
  Rounds rounds(schedule_storm, chain(4, {{"c", 9}}));
  rounds.on({{"a", 1}, {"b", 1}, {"c", 1}});
  EXPECT_EQ(rounds.on({{"a", 1}, {"b", 1}, {"c", 1}, {"d", 1}}),
            "a:6700 {1, 4, 7} b:6700 {2, 6} c:6700 {3, 8} d:6700 {5, 9}");
}

TEST(Storm, UsesAnIdleSupervisorOnlyByOptInAndOnceItIsStable) {
  Rounds rounds(schedule_storm, colours(6));
  const std::string before =
      "a:6700 {1, 9} a:6701 {3-4, 11} a:6702 {7} b:6700 {2, 10} b:6701 {5-6, 12} b:6702 {8}";
  EXPECT_EQ(rounds.on({{"a", 4}, {"b", 4}}), before);
  EXPECT_EQ(rounds.on({{"a", 4}, {"b", 4}, {"c", 4}}), before);
  rounds.snapshot.config.set("nimbus.even.rebalance.idle.supervisor.enabled", true);
  rounds.snapshot.supervisors[2].uptime_secs = 8;
  EXPECT_EQ(rounds.again(), before);

  rounds.snapshot.supervisors[2].uptime_secs = 9;
  Rounds limited = rounds;
  EXPECT_EQ(rounds.again(),
            "a:6700 {1, 9} a:6701 {3-4, 11} b:6700 {2, 10} b:6701 {5-6, 12} c:6700 {7} c:6701 {8}");
  limited.snapshot.config.set("nimbus.even.rebalance.max.free.per.topology", 1);
  EXPECT_THAT(limited.again(), testing::EndsWith("b:6702 {8} c:6700 {7}"));
}

TEST(Storm, SortsSlotsByFreePortsThenId) {
  const Snapshot snapshot{
      {{"s1", "h", {6701, 6700}}, {"s10", "h", {6701, 6703}}, {"s2", "h", {6700, 6702, 6705}}}};
  std::string order;
  for (const Slot& slot : sort_slots(Cluster(snapshot), 99)) order += to_string(slot) + " ";
  EXPECT_EQ(order, "s2:6700 s1:6700 s10:6701 s2:6702 s1:6701 s10:6703 s2:6705 ");
}

TEST(StormAndTraffic, DifferOnWhetherAGrowingTopologyMayStarveANewOne) {
  Rounds storm(
      schedule_storm,
      {{"t1", chain(1, {{"c", 1}})}, {"t2", chain(2, {{"c", 2}})}, {"t3", chain(1, {{"c", 1}})}});
  storm["t2"].assignment[{"a", 6700}] = {{1, 1}, {2, 2}};
  Rounds traffic = storm;
  traffic.scheduler = schedule_traffic;
  EXPECT_EQ(storm.on({{"a", 3}}), "t1: a:6701 {1} | t2: a:6700 {1} a:6702 {2} | t3: ");
  EXPECT_EQ(traffic.on({{"a", 3}}), "t1: a:6701 {1} | t2: a:6700 {1, 2} | t3: a:6702 {1}");
}

TEST(Isolation, TakesTheLargestHostsAndLeavesTheRestToOthers) {
  Rounds rounds(schedule_storm, {{"other", chain(2, {{"c", 2}})}});
  rounds.on({{"a", 3}, {"b", 2}, {"c", 1}, {"d", 1}});
  rounds.scheduler = schedule_isolation;
  EXPECT_THAT(test::error_of([&] { rounds.again(); }),
              HasSubstr("needs isolation.scheduler.machines"));

  rounds["t-1"] = chain(3, {{"c", 4}});
  rounds["t-1"].name = "t";
  rounds.snapshot.config.set("isolation.scheduler.machines", Map{{"t", 2}});
  const std::string isolated =
      "other: c:6700 {1} d:6700 {2} | t-1: a:6700 {1, 4} a:6701 {2} b:6700 {3}";
  EXPECT_EQ(rounds.again(), isolated);
  EXPECT_THAT(rounds.reason("other"), HasSubstr("lost workers to 't-1'"));
  EXPECT_EQ(rounds.again(), isolated);
}

TEST(Isolation, ReportsAShortfallAndCarriesOn) {
  Rounds rounds(schedule_isolation,
                {{"big", chain(4, {{"c", 4}})}, {"other", chain(1, {{"c", 1}})}});
  rounds.snapshot.config.set("isolation.scheduler.machines", Map{{"big", 1}});
  EXPECT_EQ(rounds.on({{"a", 3}}), "big:  | other: a:6700 {1}");
  EXPECT_THAT(rounds.reason("big"), HasSubstr("none that is left has 4 slots"));
}

struct BlacklistTest : testing::Test {
  Snapshot round(Duration at, const std::map<std::string, int>& slots, int workers = 1) {
    Snapshot snapshot{supervisors(slots), {{"t", chain(workers, {{"c", 9}})}}};
    blacklist.apply(snapshot, TimePoint(at));
    return snapshot;
  }

  void lose_b_and_c_three_times() {
    round(0s, all);
    for (const Duration at : {10s, 20s, 30s}) round(at, {{"a", 2}});
  }

  Blacklist blacklist{ClusterOptions()};
  std::map<std::string, int> all = {{"a", 2}, {"b", 2}, {"c", 2}};
};

TEST_F(BlacklistTest, ListsASupervisorForHalfAnHourAfterThreeStrikes) {
  lose_b_and_c_three_times();
  for (Duration at = 40s; at < 1830s; at += 100s)
    EXPECT_THAT(round(at, all).blacklist, ElementsAre("b", "c"));
  EXPECT_THAT(round(1830s, all).blacklist, IsEmpty());
}

TEST_F(BlacklistTest, StrikesAreSpacedAndExpire) {
  round(0s, all);
  for (const Duration at : {1s, 2s, 3s, 4s, 11s}) round(at, {{"a", 2}});
  EXPECT_THAT(round(200s, all).blacklist, IsEmpty());
  round(305s, {{"a", 2}});
  EXPECT_THAT(round(306s, all).blacklist, IsEmpty());
}

TEST_F(BlacklistTest, AMissingPortOrByOptInAFailedDeliveryIsAStrike) {
  blacklist = Blacklist({.strike_for_failed_delivery = true});
  round(0s, all);
  for (const Duration at : {10s, 20s, 30s}) {
    blacklist.on_failed_delivery("c", TimePoint(at));
    round(at, {{"a", 2}, {"b", 1}, {"c", 2}});
  }
  EXPECT_THAT(round(31s, all).blacklist, ElementsAre("b", "c"));
}

TEST_F(BlacklistTest, ReleasesAsManyHostsAsAShortageNeeds) {
  lose_b_and_c_three_times();
  const Snapshot snapshot = round(40s, all, 3);
  EXPECT_THAT(snapshot.blacklist, ElementsAre("c"));
  EXPECT_THAT(snapshot.greylist, ElementsAre("b"));
  EXPECT_EQ(schedule_traffic(snapshot).at("t").status, Status::scheduled);
}

TEST(Names, AreGalesOrThoseOfStormsClasses) {
  EXPECT_EQ(find_built_in("org.apache.storm.scheduler.resource.ResourceAwareScheduler").name,
            "resource-aware");
  EXPECT_EQ(find_built_in("backtype.storm.scheduler.DefaultScheduler").name, "storm");
  EXPECT_THAT(test::error_of([] {
                find_built_in("org.apache.storm.scheduler.multitenant.MultitenantScheduler");
              }),
              HasSubstr("use 'resource-aware'"));
  EXPECT_THAT(test::error_of([] { find_built_in("trafic"); }),
              HasSubstr("did you mean 'traffic'?"));
}

}  // namespace
}  // namespace gale::scheduler
