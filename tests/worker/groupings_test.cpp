#include <gmock/gmock.h>

#include <map>
#include <set>

#include "support/components.hpp"
#include "support/expect.hpp"
#include "worker/cluster.hpp"

namespace gale::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::SizeIs;

constexpr std::int64_t kCount = 2000;

/// Numbers go to `relay`, which emits them to six tasks of `sink` on three executors. The relay
/// shares worker 1 with the sink's tasks 2 and 3, counted from 0; worker 0 has the others.
struct GroupingTest : testing::Test {
  GroupingTest() {
    topology.workers(2);
    numbers.add_to(topology);
    add_bolt(topology, "relay",
             [this](const Tuple& in, Output& out, Context& context) {
               relay(in.integer(0), out, context);
             })
        .shuffle("numbers")
        .emits("n", "key", "parity");
  }

  BoltBuilder sink() {
    return add_bolt(topology, "sink",
                    [this](const Tuple& in, Output&, Context& context) {
                      log.add({in.integer("n"), context.task_index()});
                    })
        .parallelism(3)
        .tasks(6);
  }

  void run() {
    ASSERT_EQ(run_to_end(topology), model::Outcome());
    ASSERT_EQ(numbers.acked, kCount);
  }

  /// The tasks that got the numbers of each class.
  std::map<std::int64_t, std::set<int>> tasks_by(std::int64_t modulus) const {
    std::map<std::int64_t, std::set<int>> tasks;
    for (const auto& [n, task] : log.entries()) tasks[n % modulus].insert(task);
    return tasks;
  }

  std::map<int, int> counts() const {
    std::map<int, int> by_task;
    for (const auto& [n, task] : log.entries()) ++by_task[task];
    return by_task;
  }

  std::function<void(std::int64_t, Output&, Context&)> relay = [](std::int64_t n, Output& out,
                                                                  Context&) {
    out.emit(n, "key " + std::to_string(n % 101), n % 2);
  };
  Numbers numbers{kCount};
  Log<std::pair<std::int64_t, int>> log;
  Topology topology{"t"};
};

TEST_F(GroupingTest, ShuffleSendsEachTupleToOneTask) {
  sink().shuffle("relay");
  run();
  EXPECT_THAT(log.entries(), SizeIs(kCount));
  EXPECT_THAT(tasks_by(kCount), SizeIs(kCount));
}

TEST_F(GroupingTest, ShuffleStaysInTheWorkerWhileItsTasksKeepUp) {
  topology.set("topology.max.spout.pending", 1);
  sink().shuffle("relay");
  run();
  EXPECT_THAT(counts(), ElementsAre(Pair(2, kCount / 2), Pair(3, kCount / 2)));
}

TEST_F(GroupingTest, ShuffleSpillsPastATaskThatIsStuck) {
  Gate gate;
  add_bolt(topology, "sink",
           [&](const Tuple&, Output&, Context& context) {
             if (context.task_index() == 1) gate.pass();
           })
      .parallelism(3)
      .shuffle("relay");
  Cluster cluster(topology);
  EXPECT_TRUE(eventually([&] { return numbers.acked > kCount - 20; }));
  gate.open();
  EXPECT_EQ(cluster.wait(), model::Outcome());
}

TEST_F(GroupingTest, WithoutLoadAwarenessNoneIsEven) {
  topology.set("topology.disable.loadaware.messaging", true);
  sink().none("relay");
  run();
  EXPECT_THAT(counts(),
              testing::AllOf(SizeIs(6), Each(Pair(testing::_, testing::AnyOf(333, 334)))));
}

TEST_F(GroupingTest, LocalOrShuffleNeverLeavesAWorkerThatHasATask) {
  sink().local_or_shuffle("relay");
  run();
  EXPECT_THAT(tasks_by(1), ElementsAre(Pair(0, ElementsAre(2, 3))));
}

TEST_F(GroupingTest, FieldsKeepAKeyOnOneTaskWhicheverWayItIsEmitted) {
  relay = [](std::int64_t n, Output& out, Context&) {
    const std::int64_t key = n % 101;
    if (n % 3 == 0) out.emit(n, key, 0);
    if (n % 3 == 1) out.emit(n, static_cast<double>(key), 0);
    if (n % 3 == 2) out.emit(Spread{{n, key, 0}});
  };
  sink().fields("relay", {"key"});
  run();
  EXPECT_THAT(tasks_by(101), Each(Pair(testing::_, SizeIs(1))));
  EXPECT_THAT(counts(), SizeIs(6));
}

TEST_F(GroupingTest, AKeyMayHaveSeveralFields) {
  sink().fields("relay", {"key", "parity"});
  run();
  EXPECT_THAT(tasks_by(202), Each(Pair(testing::_, SizeIs(1))));
  EXPECT_THAT(tasks_by(101), testing::Contains(Pair(testing::_, SizeIs(2))));
}

TEST_F(GroupingTest, PartialKeySplitsAHotKeyOverTwoTasks) {
  relay = [](std::int64_t n, Output& out, Context&) { out.emit(n, "hot", 0); };
  sink().partial_key("relay", {"key"});
  run();
  EXPECT_THAT(counts(), ElementsAre(Pair(testing::_, kCount / 2), Pair(testing::_, kCount / 2)));
}

TEST_F(GroupingTest, AllReachesEveryTask) {
  sink().all("relay");
  run();
  EXPECT_THAT(counts(), testing::AllOf(SizeIs(6), Each(Pair(testing::_, kCount))));
}

TEST_F(GroupingTest, GlobalReachesTheLowestTaskInOrder) {
  sink().global("relay");
  run();
  EXPECT_THAT(counts(), ElementsAre(Pair(0, kCount)));
  EXPECT_TRUE(std::ranges::is_sorted(log.entries()));
}

TEST_F(GroupingTest, DirectReachesTheNamedTask) {
  relay = [](std::int64_t n, Output& out, Context& context) {
    out.to(context.tasks_of("sink").at(n % 6)).emit(n, 0, 0);
  };
  sink().direct("relay");
  run();
  for (const auto& [remainder, tasks] : tasks_by(6)) EXPECT_THAT(tasks, ElementsAre(remainder));
}

TEST_F(GroupingTest, AWrongDirectEmitFailsItsTuple) {
  numbers.count = 2;
  relay = [](std::int64_t n, Output& out, Context&) { (n == 1 ? out : out.to(1)).emit(n, 0, 0); };
  sink().direct("relay");
  run_to_end(topology);
  EXPECT_THAT(numbers.failures.entries(),
              ElementsAre(testing::Field(&Failure::detail, HasSubstr("names no task")),
                          testing::Field(&Failure::detail,
                                         HasSubstr("names task 1, which does not subscribe"))));
}

TEST_F(GroupingTest, CustomReachesTheTasksThatItChooses) {
  class FirstFew : public Grouping {
   public:
    explicit FirstFew(int modulus) : modulus_(modulus) {}
    void prepare(std::span<const TaskId> targets) override {
      targets_.assign(targets.begin(), targets.end());
    }
    void choose(const Tuple& tuple, std::vector<TaskId>& chosen) override {
      chosen.assign(targets_.begin(), targets_.begin() + (tuple.integer("n") % modulus_));
    }

   private:
    int modulus_;
    std::vector<TaskId> targets_;
  };
  sink().custom<FirstFew>("relay", 3);
  run();
  EXPECT_THAT(tasks_by(3), ElementsAre(Pair(1, ElementsAre(0)), Pair(2, ElementsAre(0, 1))));
}

TEST(Streams, KeepTheirOrderBetweenTwoTasksAndMayGoUnheard) {
  Numbers numbers{kCount};
  Log<std::int64_t> log;
  Topology t("t");
  t.workers(2);
  numbers.add_to(t);
  add_bolt(t, "relay",
           [](const Tuple& in, Output& out, Context&) {
             out.stream(in.integer(0) % 2 == 0 ? "even" : "odd").emit(in);
             out.stream("unheard").emit();
           })
      .shuffle("numbers")
      .stream("even", {"e"})
      .stream("odd", {"o"})
      .stream("unheard", {});
  add_bolt(
      t, "sink",
      [&](const Tuple& in, Output&, Context&) { log.add(in.integer(in.stream().substr(0, 1))); })
      .shuffle({"relay", "even"})
      .fields({"relay", "odd"}, {"o"});
  EXPECT_EQ(run_to_end(t), model::Outcome());
  EXPECT_EQ(numbers.acked, kCount);
  EXPECT_THAT(log.entries(), SizeIs(kCount));
  EXPECT_TRUE(std::ranges::is_sorted(log.entries()));
}

}  // namespace
}  // namespace gale::test
