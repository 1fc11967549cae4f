#include <gmock/gmock.h>

#include <thread>

#include "support/components.hpp"
#include "support/expect.hpp"
#include "support/temp_dir.hpp"
#include "worker/cluster.hpp"

namespace gale::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

auto says(const std::string& text) {
  return testing::ResultOf([](const Failure& failure) { return to_string(failure); },
                           HasSubstr(text));
}

void forward(const Tuple& in, Output& out, Context& /*context*/) { out.emit(in); }

/// Each test runs on one worker and on three.
struct Reliability : testing::TestWithParam<int> {
  Reliability() { t.workers(GetParam()); }
  Topology t{"t"};
};

INSTANTIATE_TEST_SUITE_P(Workers, Reliability, testing::Values(1, 3),
                         testing::PrintToStringParamName());

TEST_P(Reliability, ASpoutHearsWhoFailedItsTupleAndWhy) {
  Numbers numbers{5};
  numbers.add_to(t);
  add_bolt(t, "relay", forward).shuffle("numbers").emits("n");
  add_bolt(t, "sink",
           [kept = std::make_shared<Held>()](const Tuple& in, Output& out, Context&) {
             if (in.integer(0) == 1) out.fail("no thanks");
             if (in.integer(0) == 2) throw Error("broken");
             if (in.integer(0) == 3) static_cast<void>(out.hold());
             if (in.integer(0) == 4) *kept = out.hold();
           })
      .shuffle("relay")
      .set("topology.message.timeout.secs", 1);
  EXPECT_EQ(run_to_end(t), model::Outcome());
  EXPECT_EQ(numbers.acked, 1);
  EXPECT_THAT(
      numbers.failures.entries(),
      ElementsAre(says("sink (task 3) failed it: no thanks"), says("sink (task 3) threw: broken"),
                  says("sink (task 3) dropped its Held"),
                  says("timed out in sink (task 3): held for over 1 s")));
}

TEST_P(Reliability, ATupleTimesOutInAnExecuteThatDoesNotReturn) {
  Numbers numbers{2};
  Gate gate;
  numbers.add_to(t);
  add_bolt(t, "join",
           [held = std::make_shared<std::vector<Held>>()](const Tuple&, Output& out, Context&) {
             held->push_back(out.hold());
             if (held->size() < 2) return;
             out.emit(*held, 0);
             for (Held& input : *held) input.ack();
           })
      .shuffle("numbers")
      .emits("n");
  add_bolt(t, "stuck", [&](const Tuple&, Output&, Context&) { gate.pass(); })
      .shuffle("join")
      .set("topology.message.timeout.secs", 0.05);
  Cluster cluster(t);
  EXPECT_TRUE(eventually([&] { return numbers.failures.entries().size() == 2; }));
  gate.open();
  EXPECT_EQ(cluster.wait(), model::Outcome());
  EXPECT_THAT(numbers.failures.entries(),
              Each(says("timed out in stuck (task 3): in execute for over 50 ms")));
  EXPECT_EQ(numbers.acked, 0);
}

TEST_P(Reliability, WorkQueuedBehindASlowBoltNeitherTimesOutNorRepeats) {
  constexpr int kTuples = 200;  // each takes a hundredth of the timeout
  t.set("topology.message.timeout.secs", 1);
  Numbers numbers{1};
  std::atomic<int> executed = 0;
  numbers.add_to(t);
  add_bolt(t, "fan-out",
           [](const Tuple&, Output& out, Context&) {
             Held input = out.hold();
             for (int i = 0; i < kTuples; ++i) out.emit(i);
             input.ack();
           })
      .shuffle("numbers")
      .emits("n");
  add_bolt(t, "slow", [&](const Tuple&, Output&, Context&) {
    std::this_thread::sleep_for(10ms);
    ++executed;
  }).shuffle("fan-out");
  EXPECT_EQ(run_to_end(t), model::Outcome());
  EXPECT_THAT(numbers.failures.entries(), IsEmpty());
  EXPECT_EQ(numbers.acked, 1);
  EXPECT_EQ(executed, kTuples);
}

TEST_P(Reliability, ASlowBoltsQueueIsBoundedInTime) {
  Numbers numbers{100};
  std::atomic<std::int64_t> longest_queue = 0;
  numbers.add_to(t);
  add_bolt(t, "slow", [&](const Tuple& in, Output&, Context&) {
    std::this_thread::sleep_for(10ms);
    longest_queue = std::max<std::int64_t>(longest_queue, numbers.emitted - in.integer(0));
  }).shuffle("numbers");
  EXPECT_EQ(run_to_end(t), model::Outcome());
  EXPECT_LE(longest_queue, 12);  // 100 ms of work
}

TEST_P(Reliability, ASpoutThatTurnsSlowStillHearsItsAcks) {
  constexpr std::int64_t kBurst = 100'000;
  std::int64_t emitted = 0;
  std::int64_t acked = 0;
  t.spout<ScriptedSpout>("a", SpoutScript{[&](SpoutOutput& out, Context&) {
                                            if (acked > kBurst) return Next::done();
                                            if (emitted >= kBurst)
                                              std::this_thread::sleep_for(20ms);
                                            out.emit(0, ++emitted);
                                            return Next::more();
                                          },
                                          [&](MessageId) { ++acked; }})
      .emits("n");
  add_bolt(t, "b").shuffle("a");
  EXPECT_EQ(run_to_end(t), model::Outcome());
  EXPECT_LT(emitted - kBurst, 100);
}

TEST_P(Reliability, AStuckTaskStopsNoOtherEdge) {
  Numbers held_up{100'000};
  Numbers free{100'000};
  Gate gate;
  held_up.add_to(t, "a");
  add_bolt(t, "b", [&](const Tuple&, Output&, Context&) { gate.pass(); }).shuffle("a");
  t.spout<ScriptedSpout>("c", SpoutScript{[](SpoutOutput&, Context&) { return Next::done(); }});
  free.add_to(t, "d");  // on three workers, d and e share the link of a and b
  add_bolt(t, "e").shuffle("d");
  Cluster cluster(t);
  EXPECT_TRUE(eventually([&] { return free.acked == free.count; }));
  EXPECT_LT(held_up.emitted, 100);
  gate.open();
  EXPECT_EQ(cluster.wait(), model::Outcome());
  EXPECT_EQ(held_up.acked, held_up.count);
}

TEST_P(Reliability, MaxSpoutPendingIsNeverPassed) {
  Numbers numbers{5000};
  std::atomic<std::int64_t> most_pending = 0;
  SpoutScript script = numbers.script();
  script.next = [&, next = script.next](SpoutOutput& out, Context& context) {
    const Next answer = next(out, context);
    most_pending = std::max<std::int64_t>(most_pending, numbers.emitted - numbers.acked);
    return answer;
  };
  t.spout<ScriptedSpout>("numbers", script).emits("n").tasks(2).max_pending(3);
  add_bolt(t, "sink").shuffle("numbers");
  EXPECT_EQ(run_to_end(t), model::Outcome());
  EXPECT_EQ(numbers.acked, 10'000);
  EXPECT_LE(most_pending, 6);
}

TEST_P(Reliability, WithNoAckersEveryEmitIsAckedAndStillDelivered) {
  t.set("topology.acker.executors", 0);
  Numbers numbers{1000};
  std::atomic<int> executed = 0;
  numbers.add_to(t);
  add_bolt(t, "sink", [&](const Tuple&, Output& out, Context&) {
    ++executed;
    out.fail("unheard");
  }).shuffle("numbers");
  EXPECT_EQ(run_to_end(t), model::Outcome());
  EXPECT_EQ(numbers.acked, 1000);
  EXPECT_EQ(executed, 1000);
}

TEST_P(Reliability, ATupleAtTheLimitPassesAndALargerOneFails) {
  Numbers numbers{2};
  std::atomic<std::size_t> received = 0;
  numbers.add_to(t);
  add_bolt(t, "relay",
           [](const Tuple& in, Output& out, Context&) {
             out.emit(std::string(kMaxTupleBytes + in.integer(0) - 1, 'x'));
           })
      .shuffle("numbers")
      .emits("text");
  add_bolt(t, "sink", [&](const Tuple& in, Output&, Context&) {
    received += in.str(0).rfind('x') + 1;
  }).shuffle("relay");
  EXPECT_EQ(run_to_end(t), model::Outcome());
  EXPECT_EQ(received, kMaxTupleBytes);
  EXPECT_THAT(numbers.failures.entries(),
              ElementsAre(says("has 67,108,865 bytes, over the limit of 64 MiB")));
}

TEST_P(Reliability, TwoBoltsThatFeedEachOtherDrainAfterOneWasPaused) {
  constexpr std::int64_t kLaps = 3;
  // Were the loop to keep taking input, these would overflow it several times.
  t.set("gale.loop.max.bytes", 32 << 20);
  Numbers numbers{10'000};
  const std::string ballast(10'000, 'x');
  Gate gate;
  std::atomic<std::int64_t> finished = 0;
  numbers.add_to(t, "b");
  // The loop starts at "ping", so the back edge ends there, but its input comes in at "pong".
  t.spout<ScriptedSpout>("a", SpoutScript{[](SpoutOutput&, Context&) { return Next::done(); }})
      .emits("n");
  add_bolt(t, "ping",
           [&](const Tuple& in, Output& out, Context&) {
             gate.pass();
             if (in.integer(0) < kLaps) return out.emit(in.integer(0) + 1, ballast);
             ++finished;
           })
      .shuffle("a")
      .shuffle("pong")
      .emits("lap", "ballast");
  add_bolt(t, "pong",
           [&](const Tuple& in, Output& out, Context&) {
             out.emit(in.source() == "b" ? 1 : in.integer(0), ballast);
           })
      .shuffle("b")
      .shuffle("ping")
      .emits("lap", "ballast");
  Cluster cluster(t);

  const std::int64_t emitted = settled_value([&] { return numbers.emitted.load(); });
  EXPECT_LT(emitted, numbers.count);
  gate.open();
  EXPECT_EQ(cluster.wait(), model::Outcome());
  EXPECT_THAT(numbers.failures.entries(), IsEmpty());
  EXPECT_EQ(finished, numbers.count);
}

TEST_P(Reliability, ALoopThatExplodesFailsItsTree) {
  t.set("gale.loop.max.bytes", 1 << 20);
  Numbers numbers{1};
  numbers.add_to(t);
  add_bolt(t, "twice",
           [](const Tuple& in, Output& out, Context&) {
             if (in.integer(0) == 16) return;
             for (int copy = 0; copy < 2; ++copy)
               out.emit(in.integer(0) + 1, std::string(1000, 'x'));
           })
      .shuffle("numbers")
      .shuffle("twice")
      .emits("depth", "ballast");
  Cluster cluster(t);
  EXPECT_EQ(cluster.wait(), model::Outcome());
  EXPECT_THAT(numbers.failures.entries(), ElementsAre(says("loop overflow at twice (task 2)")));
  EXPECT_GT(cluster.totals().components[1].dropped, 0);
}

TEST_P(Reliability, AnEndlessJobKeepsRetryingALine) {
  const TempDir dir;
  std::atomic<int> tries = 0;
  t.set("gale.retry.limit", 2).set("gale.retry.delay.secs", 0);
  t.spout<LineSpout>("lines", File{dir.write("f", "poison\n")});
  t.spout<ScriptedSpout>("endless",
                         SpoutScript{[](SpoutOutput&, Context&) { return Next::idle(); }});
  add_bolt(t, "sink", [&](const Tuple&, Output& out, Context&) {
    if (++tries < 50) out.fail("not yet");
  }).shuffle("lines");
  Cluster cluster(t);
  EXPECT_TRUE(eventually([&] { return tries == 50; }));
  cluster.interrupt();
  EXPECT_EQ(cluster.wait(), (model::Outcome{130, ""}));
}

TEST(Loss, AKilledWorkerIsRestartedAndItsLinesAreReplayed) {
  constexpr std::size_t kLines = 30'000;
  const TempDir dir;
  std::string text;
  for (std::size_t line = 0; line < kLines; ++line)
    text += std::to_string(line) + std::string(30, ' ') + "\n";
  for (int victim = 0; victim < 3; ++victim) {
    std::vector<std::atomic<bool>> seen(kLines);
    std::atomic<std::size_t> executed = 0;
    Cluster* running = nullptr;
    Gate started;
    Topology t("t");
    t.workers(3);
    t.spout<LineSpout>("lines", File{dir.write("f", text)}).tasks(2);
    add_bolt(t, "relay", forward).shuffle("lines").emits("line");
    add_bolt(t, "sink", [&](const Tuple& in, Output&, Context&) {
      seen.at(std::stoul(std::string(in.str(0)))) = true;
      started.pass();
      if (++executed == kLines / 3) running->kill_worker(victim);
    }).shuffle("relay");
    Cluster cluster(t);
    running = &cluster;
    started.open();
    EXPECT_EQ(cluster.wait(), model::Outcome()) << "worker " << victim;
    EXPECT_EQ(std::count(seen.begin(), seen.end(), true), kLines) << "worker " << victim;
  }
}

TEST(Loss, ASpoutHearsOfABreakBetweenTwoOtherWorkers) {
  Numbers numbers{1};
  Topology t("t");
  t.workers(3);
  numbers.add_to(t);
  add_bolt(t, "relay",
           [](const Tuple&, Output& out, Context&) { out.emit(std::string(1 << 20, 'x')); })
      .shuffle("numbers")
      .emits("text");
  add_bolt(t, "sink").shuffle("relay");
  EXPECT_EQ(Cluster(t, [] { return 500'000; }).wait(), model::Outcome());
  EXPECT_THAT(numbers.failures.entries(), ElementsAre(says("link lost: a link of worker test:")));
}

}  // namespace
}  // namespace gale::test
