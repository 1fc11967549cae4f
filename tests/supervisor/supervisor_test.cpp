#include "supervisor/supervisor.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace gale::supervisor {
namespace {

using testing::ElementsAre;

model::Deployment deployment(const std::string& id, std::uint64_t version,
                             const std::vector<int>& ports) {
  model::Deployment placed{id, {.command = {id}}, {version}};
  placed.assignment.workers[{"elsewhere", 1}] = {};
  for (const int port : ports) placed.assignment.workers[{"here", port}] = {};
  return placed;
}

struct SupervisorTest : testing::Test, Supervisor::Ports {
  int start_worker(int port, const std::vector<std::string>& command) override {
    if (command.front() == "missing") throw Error("no such file");
    actions.push_back(fmt::format("start {} on {}", command.front(), port));
    return 1000;
  }
  void send_to_worker(int port, const model::ToWorker& message) override {
    if (const auto* launch = std::get_if<model::Launch>(&message)) {
      incarnations.push_back(launch->incarnation);
    } else {
      actions.push_back(fmt::format(
          "{} {}", std::get<model::Orders>(message).directive.stop ? "stop" : "order", port));
    }
  }
  void kill_worker(int port) override { actions.push_back(fmt::format("kill {}", port)); }
  void send_to_nimbus(model::WorkerNews sent) override { news.push_back(std::move(sent)); }

  std::vector<std::string> taken() { return std::exchange(actions, {}); }
  Duration wait_for_deadline() {
    const TimePoint before = std::exchange(now, supervisor.deadline());
    supervisor.on_tick(now);
    return now - before;
  }

  TimePoint now;
  std::vector<std::string> actions;
  std::vector<std::uint64_t> incarnations;
  std::vector<model::WorkerNews> news;
  Supervisor supervisor{{{"here", "host", {1, 2, 3}}, "secret", 10}, *this};
};

TEST_F(SupervisorTest, StartsWhatIsAssignedOnceAndPassesOrdersOn) {
  supervisor.assign({deployment("a", 1, {1, 2})}, now);
  EXPECT_THAT(taken(), ElementsAre("start a on 1", "start a on 2"));
  supervisor.assign({deployment("a", 1, {1, 2}), deployment("b", 1, {3})}, now);
  EXPECT_THAT(taken(), ElementsAre("start b on 3"));
  supervisor.order("a", {{.open = true}}, now);
  EXPECT_THAT(taken(), ElementsAre("order 1", "order 2"));
  EXPECT_EQ(supervisor.deadline(), kNever);
}

TEST_F(SupervisorTest, RestartsAtOnceThenBacksOffUntilAWorkerLasts) {
  supervisor.assign({deployment("a", 1, {1})}, now);
  supervisor.on_exit(1, {.signal = 9}, now);
  EXPECT_THAT(incarnations, ElementsAre(10, 11));

  std::vector<Duration> pauses;
  for (int crash = 0; crash < 10; ++crash) {
    supervisor.on_exit(1, {.signal = 9}, now);
    pauses.push_back(wait_for_deadline());
  }
  EXPECT_THAT(pauses,
              ElementsAre(50ms, 100ms, 200ms, 400ms, 800ms, 1600ms, 3200ms, 6400ms, 10s, 10s));
  taken();
  supervisor.on_exit(1, {.signal = 9}, now + 2s);
  EXPECT_THAT(taken(), ElementsAre("start a on 1"));
}

TEST_F(SupervisorTest, KillsAWorkerThatIgnoresStopAndStartsNoOther) {
  supervisor.assign({deployment("a", 1, {1})}, now);
  supervisor.order("a", {{.stop = true, .grace_seconds = 30}}, now);
  EXPECT_EQ(wait_for_deadline(), 32s);
  supervisor.on_exit(1, {.signal = 9}, now);
  EXPECT_THAT(taken(), ElementsAre("start a on 1", "stop 1", "kill 1"));
  EXPECT_EQ(supervisor.deadline(), kNever);
}

TEST_F(SupervisorTest, ASlotChangesHandsOnlyAfterItsWorkerHasExited) {
  supervisor.assign({deployment("a", 1, {1})}, now);
  supervisor.assign({deployment("a", 2, {1})}, now);
  EXPECT_THAT(taken(), ElementsAre("start a on 1", "stop 1"));
  news.clear();
  supervisor.on_exit(1, {}, now);
  EXPECT_THAT(taken(), ElementsAre("start a on 1"));
  const auto of_version = [](int version) {
    return testing::Field(&model::WorkerNews::version, version);
  };
  EXPECT_THAT(news, ElementsAre(of_version(1), of_version(2)));
}

TEST_F(SupervisorTest, ReportsAProgramThatCannotBeRun) {
  supervisor.assign({deployment("missing", 1, {1})}, now);
  ASSERT_EQ(news.size(), 1);
  EXPECT_EQ(to_string(std::get<model::WorkerExit>(news[0].news)), "did not start: no such file");
  EXPECT_NE(supervisor.deadline(), kNever);
}

}  // namespace
}  // namespace gale::supervisor
