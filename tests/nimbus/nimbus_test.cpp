#include "nimbus/nimbus.hpp"

#include <gmock/gmock.h>

#include "scheduler/clusters.hpp"
#include "support/expect.hpp"
#include "support/specs.hpp"

namespace gale::nimbus {
namespace {

using testing::Contains;
using testing::HasSubstr;

struct NimbusTest : testing::Test, Nimbus::Ports {
  void assign(const std::string& supervisor, std::vector<model::Deployment> deployments) override {
    assigned[supervisor] = std::move(deployments);
  }
  void order(const std::string& supervisor, const std::string& /*id*/,
             const model::Orders& sent) override {
    orders[supervisor] = sent;
  }
  void on_placed(const std::string& /*id*/, const scheduler::Snapshot& /*snapshot*/,
                 const scheduler::Decision& decision) override {
    notices.push_back(decision.reasons.back());
  }
  void on_unplaced(const std::string& /*id*/, const std::string& reason) override {
    notices.push_back(reason);
  }
  void on_round_failed(const std::string& reason) override {
    notices.push_back("failed: " + reason);
  }
  void on_notice(const std::string& notice) override { notices.push_back(notice); }
  void on_ended(const LiveTopology& topology, TimePoint /*now*/) override {
    outcome = topology.job().outcome();
  }

  void restart(const scheduler::Scheduler& schedule = scheduler::schedule_storm) {
    nimbus = std::make_unique<Nimbus>(*store, Config(), schedule, *this);
  }
  void join(const std::string& host) { nimbus->on_supervisor_joined({host, host, {6700}}, {}); }
  void submit(const std::string& name = "colours") {
    model::TopologySpec topology = test::colours(2);
    topology.name = name;
    id = nimbus->submit({topology}, 1234, {});
  }
  void tell(const std::string& supervisor, model::FromWorker news, std::uint64_t version = 1) {
    nimbus->on_news({id, version, {supervisor, 6700}, std::move(news)}, {});
  }
  void start_on_two() {
    join("a");
    join("b");
    submit();
    for (const char* supervisor : {"a", "b"}) {
      tell(supervisor, model::WorkerStart{1});
      tell(supervisor, model::Endpoint{supervisor, 1, 1});
      tell(supervisor, model::WorkerState{.ready = true, .started = true});
    }
  }
  std::string placement() {
    return scheduler::show(nimbus->find(id)->deployment().assignment.workers);
  }

  std::unique_ptr<store::Store> store = store::open_sqlite(store::kInMemory);
  std::unique_ptr<Nimbus> nimbus =
      std::make_unique<Nimbus>(*store, Config(), scheduler::schedule_storm, *this);
  std::string id;
  std::map<std::string, std::vector<model::Deployment>> assigned;
  std::map<std::string, model::Orders> orders;
  std::vector<std::string> notices;
  std::optional<model::Outcome> outcome;
};

TEST_F(NimbusTest, PlacesRecordsAndStartsATopology) {
  start_on_two();
  EXPECT_EQ(id, "colours-1-1234");
  EXPECT_EQ(placement(), "a:6700 {1, 3-4, 7, 9, 11} b:6700 {2, 5-6, 8, 10, 12}");
  EXPECT_EQ(assigned["b"].at(0).topology_id, id);
  EXPECT_THAT(store->read("assignments").at(id), HasSubstr(R"("supervisor":"b")"));
  EXPECT_TRUE(orders["a"].directive.active);
  EXPECT_EQ(orders["a"].peers.size(), 2);
  EXPECT_THAT(test::error_of([&] { submit(); }), HasSubstr("'colours' is already running"));
}

TEST_F(NimbusTest, ATopologyWaitsForSlotsAndSaysSo) {
  submit();
  EXPECT_THAT(notices, Contains(HasSubstr("no worker runs 10 executors")));
  join("a");
  EXPECT_EQ(assigned["a"].size(), 1);
  EXPECT_THAT(notices, Contains(HasSubstr("no more slots are free")));
}

TEST_F(NimbusTest, ARestartedWorkerGetsItsSpoutsPositionsAndTotalsAreKept) {
  start_on_two();
  tell("a", model::WorkerStats{
                .executors = {{.executor = {1, 1},
                               .tasks = {{.task = 1, .acked = 40, .positions = {{"1/2", 99}}}}}}});
  tell("a", model::WorkerExit{.signal = 9});
  EXPECT_THAT(notices, Contains("worker a:6700 was killed by signal 9 (Killed); restarting it"));
  EXPECT_EQ(orders["b"].peers.size(), 1);

  tell("a", model::Endpoint{"a", 2, 2});
  EXPECT_EQ(orders["b"].peers.at({"a", 6700}).port, 2);
  EXPECT_EQ(orders["a"].positions.at(1).at("1/2"), 99);
  EXPECT_EQ(nimbus->find(id)->totals().spouts_acked, 40);
}

TEST_F(NimbusTest, MovesWorkOffALostSupervisorAndIgnoresItsOldWorkers) {
  start_on_two();
  join("c");
  nimbus->on_supervisor_lost("b", {});
  EXPECT_EQ(placement(), "a:6700 {1, 3-4, 7, 9, 11} c:6700 {2, 5-6, 8, 10, 12}");
  EXPECT_EQ(assigned["c"].at(0).assignment.version, 2);
  tell("a", model::WorkerState{.fault = model::Fault{"stale"}}, 1);
  EXPECT_FALSE(nimbus->find(id)->job().outcome());
}

TEST_F(NimbusTest, EndsWhenTheLastWorkerHasExitedAndFreesItsSlots) {
  start_on_two();
  const std::string first = id;
  submit("waiting");
  const std::string second = std::exchange(id, first);
  nimbus->interrupt(id, 130, {});
  for (const char* supervisor : {"a", "b"})
    tell(supervisor, model::WorkerState{.ready = true, .round = 1, .quiet = true});
  EXPECT_TRUE(orders["a"].directive.stop);
  tell("a", model::WorkerExit());
  EXPECT_FALSE(outcome);
  tell("b", model::WorkerExit());
  EXPECT_EQ(outcome, (model::Outcome{130, ""}));
  EXPECT_FALSE(store->read("topologies").contains(first));
  EXPECT_EQ(assigned["a"].at(0).topology_id, second);
}

TEST_F(NimbusTest, ASuccessorMovesNothing) {
  start_on_two();
  const std::string before = placement();
  restart();
  join("b");
  join("c");
  join("a");
  EXPECT_EQ(placement(), before);
  EXPECT_EQ(assigned["a"].at(0).assignment.version, 1);
}

TEST_F(NimbusTest, ABadSchedulerCostsOneRound) {
  int round = 0;
  restart([&](const scheduler::Snapshot& snapshot) {
    if (++round == 1) throw Error("it crashed");
    return round == 2 ? scheduler::Decisions() : scheduler::schedule_storm(snapshot);
  });
  submit();
  join("a");
  EXPECT_THAT(notices, testing::ElementsAre("failed: it crashed", HasSubstr("is left out")));
  EXPECT_EQ(nimbus->deadline(), TimePoint(1s));
  nimbus->on_tick(nimbus->deadline());
  EXPECT_EQ(assigned["a"].size(), 1);
}

TEST_F(NimbusTest, TheSchedulerSeesWhatWasMeasured) {
  start_on_two();
  tell("a", model::WorkerStats{.executors = {{.executor = {1, 1},
                                              .cpu_seconds = 5,
                                              .bytes_to = {{3, 700}, {5, 300}},
                                              .tasks = {{.executed = 1}}}}});
  const scheduler::Topology seen = nimbus->snapshot(TimePoint(10s)).topologies.at(id);
  EXPECT_EQ(seen.components[0].load, 0.5);
  EXPECT_EQ(seen.edges[0].rate, 100);
  EXPECT_EQ(seen.edges[1].rate, 0);
}

TEST_F(NimbusTest,
       ASupervisorThatKeepsDisappearingIsBlacklistedButACrashingWorkerBlacklistsNobody) {
  start_on_two();
  join("c");
  nimbus->on_supervisor_lost("c", {});
  for (const Duration at : {10s, 20s}) {
    tell("a", model::WorkerExit{.signal = 11});
    nimbus->on_tick(TimePoint(at));
  }
  EXPECT_THAT(notices, Contains(HasSubstr("blacklisted")).Times(1));
  EXPECT_THAT(notices, Contains("supervisor c keeps failing, and is blacklisted"));
}

TEST_F(NimbusTest, ASuccessorOfTheSameNameCanHaveTheOldAssignment) {
  start_on_two();
  nimbus->interrupt(id, 130, {});
  for (const char* supervisor : {"a", "b"}) tell(supervisor, model::WorkerExit());
  submit();
  const scheduler::Topology seen = nimbus->snapshot({}).topologies.at(id);
  EXPECT_EQ(scheduler::show(seen.previous), "a:6700 {1, 3-4, 7, 9, 11} b:6700 {2, 5-6, 8, 10, 12}");
  EXPECT_EQ(seen.previous_components.at({3, 4}), "green");
}

}  // namespace
}  // namespace gale::nimbus
