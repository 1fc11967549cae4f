#include <gmock/gmock.h>

#include "model/json.hpp"
#include "scheduler/clusters.hpp"

namespace gale::scheduler {
namespace {

using testing::HasSubstr;

constexpr const char* kCpu = "topology.component.cpu.pcore.percent";
constexpr const char* kHeap = "topology.component.resources.onheap.memory.mb";

Topology needing(int executors, int cpu, int priority = 29, const std::string& owner = "") {
  Topology topology = chain(1, {{"c", executors}});
  topology.config.set(kCpu, cpu).set("topology.priority", priority);
  topology.owner = owner;
  return topology;
}

Rounds rounds_of(Topology topology) { return {schedule_resource_aware, std::move(topology)}; }

TEST(ResourceAware, PacksWorkersUpToTheirHeapAndIgnoresTheirNumber) {
  Rounds rounds = rounds_of(colours(9));
  EXPECT_EQ(rounds.on({{"a", 2}, {"b", 2}}),
            "a:6700 {1, 2, 3-4, 5-6, 7, 8} a:6701 {9, 10, 11, 12}");
  EXPECT_EQ(rounds.last["t"].status, Status::scheduled);
}

TEST(ResourceAware, PlacesAllOrNothing) {
  Rounds rounds = rounds_of(needing(3, 250));
  EXPECT_EQ(rounds.on({{"a", 2}, {"b", 2}}), "");
  EXPECT_THAT(rounds.reason(), HasSubstr("executor 3 of 'c' needs 250 CPU and 128 MB of memory"));
}

TEST(ResourceAware, FillsTheRoomiestRackFirst) {
  Rounds rounds = rounds_of(needing(2, 300));
  rounds.snapshot.supervisors = supervisors({{"a", 1}, {"b", 1}, {"c", 1}});
  rounds.snapshot.supervisors[0].cpu = 600;
  rounds.snapshot.supervisors[1].rack = rounds.snapshot.supervisors[2].rack = "r2";
  EXPECT_EQ(rounds.again(), "b:6700 {1} c:6700 {2}");
}

TEST(ResourceAware, TriesFavouredHostsFirstAndGreylistedOnesLast) {
  Rounds rounds = rounds_of(needing(4, 400));
  rounds["t"]
      .config.set("topology.scheduler.favored.nodes", List{"d"})
      .set("topology.scheduler.unfavored.nodes", List{"b"});
  rounds.snapshot.greylist = {"a"};
  EXPECT_EQ(rounds.on({{"a", 1}, {"b", 1}, {"c", 1}, {"d", 1}}),
            "a:6700 {4} b:6700 {3} c:6700 {2} d:6700 {1}");
}

TEST(ResourceAware, LeavesARareResourceToThoseThatWantIt) {
  Rounds rounds(schedule_resource_aware, {{"plain", needing(1, 10)}, {"wants", needing(1, 10)}});
  rounds["wants"].config.set("topology.component.resources.map", Map{{"gpu.count", 1}});
  rounds.snapshot.supervisors = supervisors({{"a", 2}, {"b", 2}});
  rounds.snapshot.supervisors[0].resources = {{"gpu.count", 1}};
  EXPECT_EQ(rounds.again(), "plain: b:6700 {1} | wants: a:6700 {1}");
}

TEST(ResourceAware, ChargesSharedMemoryOnceAndAWorkerItsLeastCpu) {
  Rounds shared = rounds_of(needing(4, 10));
  shared["t"].components[0].shared_memory = {{"cache", 400, 0, 2700}};
  EXPECT_EQ(shared.on({{"a", 2}}), "a:6700 {1, 2} a:6701 {3, 4}");

  Rounds costly = rounds_of(needing(7, 10));
  costly.snapshot.config.set("storm.worker.min.cpu.pcore.percent", 300);
  EXPECT_EQ(costly.on({{"a", 2}, {"b", 2}}), "a:6700 {1, 2, 3, 4, 5, 6} b:6700 {7}");
}

TEST(ResourceAware, BacktracksOutOfADeadEndWithinItsLimit) {
  Topology topology = chain(1, {{"p", 1}, {"q", 1}, {"r", 1}, {"s", 1}});
  topology.edges.clear();
  const std::array cpus = {100, 200, 200, 300};
  for (std::size_t i = 0; i < cpus.size(); ++i) topology.components[i].config.set(kCpu, cpus.at(i));
  EXPECT_EQ(rounds_of(topology).on({{"a", 1}, {"b", 1}}), "a:6700 {1, 4} b:6700 {2, 3}");
  topology.config.set("topology.ras.constraint.max.state.search", 0);
  EXPECT_EQ(rounds_of(topology).on({{"a", 1}, {"b", 1}}), "");
}

TEST(ResourceAware, EvictsTheLeastImportantOnlyIfThatHelps) {
  Rounds rounds(schedule_resource_aware,
                {{"low", needing(1, 400, 30)}, {"mid", needing(1, 400, 20)}});
  const std::string full = rounds.on({{"a", 2}, {"b", 2}});
  rounds["top"] = needing(1, 500, 10);
  EXPECT_EQ(rounds.again(), full + " | top: ");
  rounds["top"] = needing(1, 400, 10);
  EXPECT_EQ(rounds.again(), "low:  | mid: a:6700 {1} | top: b:6700 {1}");
  EXPECT_THAT(rounds.reason("low"), HasSubstr("evicted to make room for 'top'"));
}

TEST(ResourceAware, AGuaranteeBeatsAnotherUsersPriorityAndAgeBreaksATie) {
  Rounds users(schedule_resource_aware,
               {{"anns", needing(1, 400, 1, "ann")}, {"bobs", needing(1, 400, 29, "bob")}});
  users.snapshot.config.set("resource.aware.scheduler.user.pools",
                            model::parse_value(R"({"bob": {"cpu": 400, "memory": 1000}})"));
  EXPECT_EQ(users.on({{"a", 2}}), "anns:  | bobs: a:6700 {1}");

  Rounds ages(schedule_resource_aware, {{"new", needing(1, 400)}, {"old", needing(1, 400)}});
  ages["old"].uptime_secs = 5;
  EXPECT_EQ(ages.on({{"a", 2}}), "new:  | old: a:6700 {1}");
}

TEST(ResourceAware, TheConstraintSolverPlacesTheMostConstrainedFirst) {
  Rounds rounds = rounds_of(chain(1, {{"p", 1}, {"q", 2}, {"r", 2}}));
  rounds["t"]
      .config.set(kHeap, 10)
      .set("topology.scheduler.strategy", "a.b.ConstraintSolverStrategy")
      .set("topology.ras.constraints",
           model::parse_value(
               R"({"r": {"incompatibleComponents": "q", "maxNodeCoLocationCnt": 1}})"));
  EXPECT_EQ(rounds.on({{"a", 2}, {"b", 2}}), "a:6700 {1, 4} a:6701 {2, 3} b:6700 {5}");
}

TEST(ResourceAware, CanKeepExecutorsOrComponentsApart) {
  Rounds executors = rounds_of(chain(1, {{"p", 2}, {"q", 1}}));
  Rounds components = executors;
  executors["t"].config.set("topology.ras.one.executor.per.worker", true);
  EXPECT_EQ(executors.on({{"a", 4}}), "a:6700 {1} a:6701 {3} a:6702 {2}");
  components["t"].config.set("topology.ras.one.component.per.worker", true);
  EXPECT_EQ(components.on({{"a", 4}}), "a:6700 {1, 2} a:6701 {3}");
}

}  // namespace
}  // namespace gale::scheduler
