#include <gmock/gmock.h>

#include <random>
#include <thread>

#include "net/socket.hpp"
#include "support/components.hpp"
#include "support/expect.hpp"
#include "transport/wire.hpp"
#include "worker/cluster.hpp"

namespace gale::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// Sums its input, and passes the sum on at the end.
class Sum : public Bolt {
 public:
  explicit Sum(Log<std::int64_t>* sums) : sums_(sums) {}

 private:
  void execute(const Tuple& in, Output& /*out*/) override { sum_ += in.integer(0); }
  void finish(Output& out) override {
    sums_->add(sum_);
    out.emit_unanchored(sum_);
  }

  Log<std::int64_t>* sums_;
  std::int64_t sum_ = 0;
};

/// Answers nothing until it is flushed.
class Hoard : public Bolt {
  void execute(const Tuple& /*in*/, Output& out) override { held_.push_back(out.hold()); }
  void flush(Output& out) override {
    for (Held& held : std::exchange(held_, {})) {
      out.emit(held, held.tuple());
      held.ack();
    }
  }

  std::vector<Held> held_;
};

TEST(Finish, GoesDownstreamAfterAllThatWasHeldOrLooping) {
  for (const int workers : {1, 3}) {
    Numbers numbers{1000};
    Log<std::int64_t> parts;
    Log<std::int64_t> total;
    Topology t("t");
    t.workers(workers);
    numbers.add_to(t, "z").parallelism(2);
    t.bolt<Hoard>("y").shuffle("z").emits("n");
    t.bolt<Sum>("x", &parts).parallelism(2).tasks(3).fields("y", {"n"}).emits("n");
    // Each untracked partial sum takes a hundred laps, and is then held up by a timer.
    add_bolt(t, "w",
             [](const Tuple& in, Output& out, Context& context) {
               const std::int64_t lap = in.size() == 1 ? 0 : in.integer("lap");
               if (lap < 100) return out.stream("again").emit(in[0], lap + 1);
               context.after(5ms, [held = out.hold()](Output& later) mutable {
                 later.emit(held, held.tuple()[0]);
                 held.ack();
               });
             })
        .parallelism(2)
        .shuffle("x")
        .fields({"w", "again"}, {"lap"})
        .emits("n")
        .stream("again", {"n", "lap"});
    t.bolt<Sum>("v", &total).global("w").emits("n");

    EXPECT_EQ(run_to_end(t), model::Outcome());
    EXPECT_EQ(numbers.acked, 2000);
    EXPECT_EQ(parts.entries().size(), 3);
    EXPECT_THAT(total.entries(), ElementsAre(1000 * 1001));
  }
}

TEST(Finish, AnyFailedTupleMakesTheJobEndInError) {
  for (const bool tracked : {true, false}) {
    Numbers numbers{10};
    Log<std::int64_t> total;
    Topology t("t");
    t.set("topology.acker.executors", tracked ? 1 : 0);
    numbers.add_to(t);
    add_bolt(t, "relay",
             [](const Tuple& in, Output& out, Context&) {
               in.integer(0) == 7 ? out.fail("unlucky") : out.emit(in);
             })
        .shuffle("numbers")
        .emits("n");
    t.bolt<Sum>("sum", &total).global("relay").emits("n");
    const model::Outcome outcome = run_to_end(t);
    EXPECT_EQ(outcome.exit_status, 1);
    EXPECT_THAT(
        outcome.message,
        HasSubstr("'sum' cannot be trusted: a tuple failed: relay (task 2) failed it: unlucky"));
  }
}

TEST(Drain, SettlesEveryTreeAndFinishesNothing) {
  Numbers numbers{1'000'000'000};
  Log<std::int64_t> total;
  Topology t("t");
  t.workers(2);
  numbers.add_to(t).max_pending(5000);
  t.bolt<Hoard>("hoard").shuffle("numbers").emits("n");
  t.bolt<Sum>("sum", &total).global("hoard").emits("n");
  // A bolt that emits by itself all the time must not keep the drain from ending.
  t.bolt<ScriptedBolt>("ticker", BoltScript{.tick = [](Output& out) { out.emit_unanchored(1); }})
      .shuffle("numbers")
      .tick_every(1ms)
      .emits("n");
  add_bolt(t, "ticks").shuffle("ticker");
  Cluster cluster(t);
  ASSERT_TRUE(eventually([&] { return numbers.emitted == 5000; }));
  cluster.interrupt();
  EXPECT_EQ(cluster.wait(), (model::Outcome{130, ""}));
  EXPECT_EQ(numbers.acked, 5000);
  EXPECT_THAT(total.entries(), ElementsAre());
}

TEST(Spout, IsCalledInOrderAndParksUntilItIsWoken) {
  class Parked : public Spout {
   public:
    Parked(Log<std::string>* calls, std::atomic<Context*>* context)
        : calls_(calls), context_(context) {}

   private:
    void open(Context& context) override {
      calls_->add("open");
      *context_ = &context;
    }
    void activate() override { calls_->add("activate"); }
    Next next(SpoutOutput& /*out*/) override {
      calls_->add("next");
      return Next::idle();
    }
    void deactivate() override { calls_->add("deactivate"); }
    void close() override { calls_->add("close"); }

    Log<std::string>* calls_;
    std::atomic<Context*>* context_;
  };
  Log<std::string> calls;
  std::atomic<Context*> context = nullptr;
  Topology t("t");
  t.spout<Parked>("parked", &calls, &context);
  Cluster cluster(t);
  ASSERT_TRUE(eventually([&] { return calls.entries().size() == 3; }));
  context.load()->wake();
  ASSERT_TRUE(eventually([&] { return calls.entries().size() == 4; }));
  cluster.interrupt();
  cluster.wait();
  EXPECT_THAT(calls.entries(),
              ElementsAre("open", "activate", "next", "next", "deactivate", "close"));
}

TEST(Stop, CancelsABlockedEmit) {
  Gate gate;
  std::atomic<bool> cancelled = false;
  std::atomic<Context*> spout = nullptr;
  Topology t("t");
  t.spout<ScriptedSpout>("flood", SpoutScript{[&](SpoutOutput& out, Context& context) -> Next {
                           spout = &context;
                           try {
                             for (;;) out.emit_untracked(1);
                           } catch (const Cancelled&) {
                             cancelled = true;
                             gate.open();
                             throw;
                           }
                         }})
      .emits("n");
  add_bolt(t, "stuck", [&](const Tuple&, Output&, Context&) { gate.pass(); }).shuffle("flood");
  Cluster cluster(t);
  ASSERT_TRUE(eventually([&] { return spout != nullptr; }));
  spout.load()->stop_job("enough");
  EXPECT_EQ(cluster.wait(), (model::Outcome{1, "flood (task 1): enough"}));
  EXPECT_TRUE(cancelled);
}

TEST(Stats, CountBytesPerEdgeAndCpuPerExecutor) {
  Numbers numbers{100'000};
  Topology t("t");
  t.workers(2);
  numbers.add_to(t, "a");
  add_bolt(t, "b").shuffle("a");
  add_bolt(t, "c").shuffle("a");
  Cluster cluster(t);
  cluster.wait();
  model::Totals totals = cluster.totals();
  const model::Totals::Edge crossing = totals.edges[{0, 1}];
  const model::Totals::Edge local = totals.edges[{0, 2}];
  EXPECT_NEAR(static_cast<double>(crossing.bytes), 40 * 100'000, 2000)
      << "40 a tuple, and some markers";
  EXPECT_EQ(crossing.crossing_bytes, crossing.bytes);
  EXPECT_EQ(local.bytes, crossing.bytes);
  EXPECT_EQ(local.crossing_bytes, 0);
  for (const auto& [index, component] : totals.components) EXPECT_GT(component.cpu_seconds, 0);
}

/// Sends `bytes` and hangs up.
void call(int port, const std::string& bytes) {
  net::EventLoop loop;
  std::unique_ptr<net::Socket> socket;
  socket = std::make_unique<net::Socket>(loop, "127.0.0.1", port, [&](bool connected) {
    EXPECT_TRUE(connected);
    socket->write(bytes, [&](bool) { loop.stop(); });
  });
  loop.run();
}

std::string framed(const std::string& frame) {
  return std::string(detail::bytes_of(static_cast<std::uint32_t>(frame.size()))) + frame;
}

TEST(Port, RefusesAndCountsCutOffAndRandomFrames) {
  std::atomic<bool> may_end = false;
  std::atomic<int> failures = 0;
  Topology t("t");
  t.workers(2);
  t.spout<ScriptedSpout>("a", SpoutScript{.next =
                                              [&](SpoutOutput& out, Context&) {
                                                out.emit(1, 1);
                                                return may_end ? Next::done() : Next::after(1ms);
                                              },
                                          .fail = [&](MessageId, const Failure&) { ++failures; }})
      .emits("n");
  add_bolt(t, "b").shuffle("a");
  Cluster cluster(t);
  ASSERT_TRUE(eventually([&] { return cluster.totals().spouts_acked > 0; }));

  const std::string hello = framed(transport::encode({0, 1, 99}, "t-1-0 1 secret"));
  std::vector<std::string> calls = {
      "",
      "GET / HTTP/1.1\r\n\r\n",
      hello.substr(0, hello.size() - 1),
      framed(transport::encode({0, 1, 99}, "t-1-0 1 secreT")),
      framed(transport::encode({7, 1, 99}, "t-1-0 1 secret")),
      framed(transport::encode({0, 1, 0}, "t-1-0 1 secret"))};  // a former life
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    std::string noise(random() % 2000, 0);
    std::ranges::generate(noise, [&] { return static_cast<char>(random()); });
    calls.push_back(seed % 2 == 0 ? noise : framed(noise));
  }
  for (const std::string& bytes : calls) call(cluster.port_of(1), bytes);

  EXPECT_TRUE(eventually([&] { return cluster.totals().refused_connections == calls.size(); }));
  may_end = true;
  EXPECT_EQ(cluster.wait(), model::Outcome());
  EXPECT_EQ(failures, 0);
}

}  // namespace
}  // namespace gale::test
