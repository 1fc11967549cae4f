#include <gmock/gmock.h>

#include <random>

#include "scheduler/clusters.hpp"
#include "scheduler/even.hpp"
#include "support/specs.hpp"

namespace gale::scheduler {
namespace {

/// One topology, through rounds in which the cluster changes.
struct Rounds {
  explicit Rounds(int workers) {
    snapshot.topologies["t"] = {workers, model::TaskTable(test::colours(workers)).executors()};
  }

  std::string on(const std::map<std::string, int>& slots,
                 const Scheduler& schedule = schedule_storm) {
    snapshot.supervisors = supervisors(slots);
    model::Assignment& assignment = snapshot.topologies["t"].assignment;
    std::erase_if(assignment,
                  [&](const auto& worker) { return !slots.contains(worker.first.supervisor); });
    last = schedule(snapshot).at("t");
    return show(assignment = last.assignment);
  }

  Snapshot snapshot;
  Decision last;
};

TEST(Storm, DealsColoursOverTwoWorkers) {
  EXPECT_EQ(Rounds(2).on({{"a", 4}, {"b", 4}}),
            "a:6700 {1, 3-4, 7, 9, 11} b:6700 {2, 5-6, 8, 10, 12}");
}

TEST(Storm, KeepsSurvivorsOfTheRightSize) {
  Rounds rounds(4);
  EXPECT_EQ(rounds.on({{"a", 2}, {"b", 2}, {"c", 2}}),
            "a:6700 {1, 7, 11} a:6701 {5-6, 10} b:6700 {2, 8, 12} c:6700 {3-4, 9}");
  EXPECT_EQ(rounds.on({{"b", 2}, {"c", 2}}),
            "b:6700 {2, 8, 12} b:6701 {1, 7, 11} c:6700 {3-4, 9} c:6701 {5-6, 10}");
}

TEST(Storm, SqueezesOntoSurvivorsWhereTheEvenSchedulerGivesUp) {
  Rounds storm(3);
  storm.on({{"a", 1}, {"b", 1}, {"c", 1}});
  Rounds even = storm;
  EXPECT_EQ(storm.on({{"a", 1}, {"b", 1}}), "a:6700 {1, 3-4, 7, 9, 11} b:6700 {2, 5-6, 8, 10, 12}");
  EXPECT_EQ(storm.last.status, Status::partial);
  EXPECT_EQ(even.on({{"a", 1}, {"b", 1}}, schedule_even),
            "a:6700 {1, 5-6, 9, 12} b:6700 {2, 7, 10}");
  EXPECT_THAT(even.last.reasons.back(), testing::HasSubstr("3 executors have no worker"));
}

TEST(Storm, SpreadsOutAsTheClusterGrows) {
  Rounds rounds(4);
  rounds.on({{"a", 2}});
  EXPECT_EQ(rounds.on({{"a", 2}, {"b", 1}}),
            "a:6700 {1, 5-6, 9, 12} a:6701 {3-4, 8, 11} b:6700 {2, 7, 10}");
  EXPECT_EQ(rounds.on({{"a", 2}, {"b", 1}, {"c", 2}}),
            "a:6700 {5-6, 12} a:6701 {3-4, 8, 11} b:6700 {2, 7, 10} c:6700 {1, 9}");
}

TEST(Storm, SortsSlotsByFreePortsThenId) {
  const Snapshot snapshot{
      {{"s1", "h", {6701, 6700}}, {"s10", "h", {6701, 6703}}, {"s2", "h", {6700, 6702, 6705}}}};
  std::string order;
  for (const model::Slot& slot : sort_slots(Cluster(snapshot), 99)) order += to_string(slot) + " ";
  EXPECT_EQ(order, "s2:6700 s1:6700 s10:6701 s2:6702 s1:6701 s10:6703 s2:6705 ");
}

TEST(Storm, ServesTopologiesOneAtATimeInIdOrder) {
  const Decisions decisions =
      schedule_storm({supervisors({{"a", 3}}),
                      {},
                      {{"t1", {1, single_tasks(1)}},
                       {"t2", {2, single_tasks(2), {{{"a", 6700}, single_tasks(2)}}}},
                       {"t3", {1, single_tasks(1)}}}});
  EXPECT_EQ(show(decisions.at("t1").assignment), "a:6701 {1}");
  EXPECT_EQ(show(decisions.at("t2").assignment), "a:6700 {1} a:6702 {2}");
  EXPECT_EQ(decisions.at("t3").status, Status::unscheduled);
}

TEST(Storm, PutsNothingNewOnABlacklistedHost) {
  Rounds rounds(2);
  rounds.snapshot.blacklist = {"a"};
  EXPECT_EQ(rounds.on({{"a", 4}, {"b", 2}}),
            "b:6700 {1, 3-4, 7, 9, 11} b:6701 {2, 5-6, 8, 10, 12}");
}

TEST(Storm, IsValidEvenAndStableOnRandomClusters) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto upto = [&](int most) { return std::uniform_int_distribution(1, most)(random); };
    Snapshot snapshot;
    for (int t = upto(3); t > 0; --t)
      snapshot.topologies[std::to_string(t)] = {upto(6), single_tasks(upto(20))};
    std::map<std::string, int> slots;
    for (int s = upto(5); s > 0; --s) slots[std::to_string(s)] = upto(4);
    snapshot.supervisors = supervisors(slots);

    const Decisions decisions = schedule_storm(snapshot);
    ASSERT_EQ(find_flaw(snapshot, decisions), "");
    std::ranges::shuffle(snapshot.supervisors, random);
    for (auto& [id, topology] : snapshot.topologies)
      std::ranges::shuffle(topology.executors, random);
    for (const auto& [id, decision] : schedule_storm(snapshot)) {
      EXPECT_EQ(decision.assignment, decisions.at(id).assignment);
      snapshot.topologies[id].assignment = decision.assignment;
      for (const auto& [slot, executors] : decision.assignment) {
        EXPECT_LE(executors.size() -
                      (snapshot.topologies[id].executors.size() / decision.assignment.size()),
                  1);
      }
    }
    for (const auto& [id, decision] : schedule_storm(snapshot)) {
      EXPECT_EQ(decision.assignment, decisions.at(id).assignment);
    }
  }
}

TEST(Flaws, AreFoundInAnAnswer) {
  const Snapshot snapshot{supervisors({{"a", 2}}), {}, {{"t", {2, single_tasks(2)}}}};
  const auto flaw_of = [&](const model::Assignment& assignment) {
    return find_flaw(snapshot, {{"t", {Status::scheduled, {}, assignment}}});
  };
  EXPECT_EQ(flaw_of({{{"a", 6700}, single_tasks(2)}}), "");
  EXPECT_EQ(flaw_of({{{"b", 6700}, single_tasks(2)}}), "slot b:6700 cannot be assigned");
  EXPECT_EQ(flaw_of({{{"a", 6700}, single_tasks(1)}}), "executor 2 of 't' has no slot");
  EXPECT_EQ(flaw_of({{{"a", 6700}, single_tasks(2)}, {{"a", 6701}, single_tasks(1)}}),
            "executor 1 of 't' is unknown or placed twice");
  EXPECT_EQ(find_flaw(snapshot, {}), "topology 't' is left out");
}

}  // namespace
}  // namespace gale::scheduler
