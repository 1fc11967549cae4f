#include <gmock/gmock.h>

#include <gale/testing.hpp>
#include <thread>

#include "base/clock.hpp"
#include "support/components.hpp"
#include "support/expect.hpp"

namespace gale {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::Optional;
using Cause = Failure::Cause;
using test::BoltScript;
using testing::Emitted;
using Tester = testing::BoltTester<test::ScriptedBolt>;

testing::Setup one_field(Map config = {}) {
  return {.input = {"n"}, .output = {"n"}, .config = Config(std::move(config))};
}

auto failed_by(Cause cause, const std::string& detail = "") {
  return Optional(::testing::AllOf(Field(&Failure::cause, cause),
                                   Field(&Failure::detail, HasSubstr(detail)),
                                   Field(&Failure::component, "tested")));
}

auto anchored_to(const std::vector<testing::InputId>& inputs) {
  return Field(&Emitted::anchors, inputs);
}

/// A bolt that holds all that it gets.
struct HeldTest : ::testing::Test {
  /// Runs `action` as a callback of the bolt's.
  void later(const std::function<void(Output&)>& action) {
    tester.context().post([&](Output& out) { action(out); });
    tester.advance({});
  }

  std::vector<Held> held;
  Tester tester{one_field(), BoltScript{[this](const Tuple&, Output& out, Context&) {
                  held.push_back(out.hold());
                }}};
};

TEST(Bolt, ReturningAcksAndAThrowFailsOnlyThatTuple) {
  Tester tester(one_field(), BoltScript{[](const Tuple& in, Output& out, Context&) {
                  if (in.integer(0) == 1) throw std::runtime_error("bad one");
                  if (in.integer(0) == 2) return out.fail("not two");
                  out.emit(in);
                  out.emit_unanchored(in);
                }});
  EXPECT_THAT(tester.failure(tester.execute(1)), failed_by(Cause::threw, "bad one"));
  EXPECT_THAT(tester.failure(tester.execute(2)), failed_by(Cause::failed, "not two"));
  EXPECT_EQ(tester.last_error(), "bad one");
  EXPECT_TRUE(tester.acked(tester.execute(3)));
  EXPECT_THAT(tester.take_emitted(), ElementsAre(anchored_to({3}), anchored_to({})));
}

TEST(Bolt, KnowsWhereATupleCameFromAndWhoItIs) {
  Tester tester({.more_inputs = {{{"orders", "late"}, {"id"}}},
                 .output = {"from"},
                 .config = Config(Map{{"mine", 5}}),
                 .task_index = 1,
                 .task_count = 3},
                BoltScript{[](const Tuple& in, Output& out, Context&) {
                  out.to(in.source_task()).emit(in.source() + "/" + in.stream());
                }});
  tester.execute_from({"orders", "late"}, {1});
  const Context& context = tester.context();
  EXPECT_THAT(tester.take_emitted(),
              ElementsAre(::testing::FieldsAre("default", List{"orders/late"}, ElementsAre(1),
                                               std::nullopt, context.tasks_of("orders").at(0))));
  EXPECT_EQ(context.task_id(), context.tasks_of("tested").at(1));
  EXPECT_EQ(context.task_index(), 1);
  EXPECT_EQ(context.task_count(), 3);
  EXPECT_EQ(context.config().get<int>("mine"), 5);
}

TEST(Bolt, AnExceptionInOpenIsFatal) {
  const BoltScript script{.open = [](Context&) { throw Error("no database"); }};
  EXPECT_THAT(test::error_of([&] { const Tester tester({}, script); }),
              HasSubstr("failed in open: no database"));
}

TEST_F(HeldTest, OwnsItsBytesAndIsAnsweredLater) {
  const auto first = tester.execute("first");
  const auto second = tester.execute("second");
  EXPECT_FALSE(tester.acked(first));
  EXPECT_EQ(held[0].tuple().str("n"), "first");
  later([&](Output& out) {
    out.emit(held[0], 1);
    out.emit(held, 2);
    out.emit(anchors(held[1], held[0]), 3);
    held[0].ack();
    held[1].fail("no good");
  });
  EXPECT_THAT(tester.take_emitted(),
              ElementsAre(anchored_to({1}), anchored_to({1, 2}), anchored_to({1, 2})));
  EXPECT_TRUE(tester.acked(first));
  EXPECT_THAT(tester.failure(second), failed_by(Cause::failed, "no good"));
}

TEST_F(HeldTest, MayBeAnsweredFromAnotherThreadButNotEmittedFrom) {
  const auto input = tester.execute(1);
  std::optional<Output> stored;
  later([&](Output& out) { stored = out; });
  std::thread([&] {
    EXPECT_THAT(test::error_of([&] { stored->emit(held[0], 1); }),
                HasSubstr("outside its task's thread"));
    held[0].ack();
  }).join();
  EXPECT_TRUE(tester.acked(input));
}

TEST_F(HeldTest, TimesOutUnlessItsTimeoutIsReset) {
  const auto kept = tester.execute(1);
  const auto forgotten = tester.execute(2);
  tester.advance(29s);
  later([&](Output&) { held[0].reset_timeout(); });
  EXPECT_FALSE(held[1].expired());
  tester.advance(1s);
  EXPECT_THAT(tester.failure(forgotten), failed_by(Cause::timed_out, "held for over 30 s"));
  EXPECT_TRUE(held[1].expired());
  held[1].ack();
  held[0].ack();
  EXPECT_FALSE(tester.acked(forgotten));
  EXPECT_TRUE(tester.acked(kept));
}

TEST_F(HeldTest, AnAnswerThatIsOnItsWayBeatsTheTimeout) {
  const auto input = tester.execute(1);
  Context& context = tester.context();
  later([&](Output&) { context.after(30s, [&] { std::thread([&] { held[0].ack(); }).join(); }); });
  tester.advance(30s);
  EXPECT_TRUE(tester.acked(input));
}

TEST_F(HeldTest, AnswersAndCallbacksMayBeCancelledInAnyOrder) {
  tester.execute(1);
  tester.execute(2);
  Context& context = tester.context();
  context.post([&] {
    context.stop_job("stop");
    throw Cancelled();
  });
  held[0].ack();
  context.post([owned = std::move(held[1])] { ADD_FAILURE() << "it ran"; });
  EXPECT_THAT(test::error_of([&] { tester.advance({}); }), HasSubstr("stop"));
}

// The four ack mistakes. A spout's emit without an id does not compile.

template <class... Ts>
concept SpoutCanEmit = requires(SpoutOutput out, Ts... arguments) { out.emit(arguments...); };
static_assert(SpoutCanEmit<int, std::string> && !SpoutCanEmit<std::string>);

TEST(AckMistakes, ASpoutThatForgetsTheIdOfANumberIsTold) {
  testing::SpoutTester<test::ScriptedSpout> tester(
      {.output = {"n"}}, test::SpoutScript{[](SpoutOutput& out, Context&) {
        out.emit(42);
        return Next::more();
      }});
  EXPECT_THAT(test::error_of([&] { tester.next(); }), HasSubstr("has 0 values"));
}

TEST_F(HeldTest, AnEmitWithoutItsAnchorIsAnError) {
  tester.execute(1);
  later([](Output& out) { out.emit(1); });
  EXPECT_THAT(tester.last_error(), HasSubstr("anchor an emit to a Held, or say emit_unanchored()"));
  later([](Output& out) { out.emit(std::vector<Held>(), 1); });
  EXPECT_THAT(tester.last_error(), HasSubstr("was given no anchors"));
  EXPECT_THAT(tester.take_emitted(), ElementsAre());
}

TEST_F(HeldTest, AckThenEmitIsAnError) {
  tester.execute(1);
  later([&](Output& out) {
    held[0].ack();
    out.emit(held[0], 1);
  });
  EXPECT_THAT(tester.last_error(), HasSubstr("cannot anchor an emit to a Held that was acked"));
}

TEST(AckMistakes, AckThenEmitWithinExecuteFailsTheTuple) {
  Tester tester(one_field(), BoltScript{[](const Tuple&, Output& out, Context&) {
                  out.hold().ack();
                  out.emit(1);
                }});
  EXPECT_THAT(tester.failure(tester.execute(1)),
              failed_by(Cause::threw, "emit() came after the input was acked"));
}

TEST_F(HeldTest, FailThenAckIsAnErrorAndTheFailStands) {
  const auto input = tester.execute(1);
  held[0].fail("no");
  EXPECT_THAT(test::error_of([&] { held[0].ack(); }),
              HasSubstr("cannot ack a Held that was acked, failed"));
  EXPECT_THAT(tester.failure(input), failed_by(Cause::failed));
}

TEST_F(HeldTest, OneThatIsDroppedFailsAtOnce) {
  const auto overwritten = tester.execute(1);
  const auto destroyed = tester.execute(2);
  held[0] = Held();
  EXPECT_THAT(tester.failure(overwritten), failed_by(Cause::dropped));
  held.clear();
  EXPECT_THAT(tester.failure(destroyed), failed_by(Cause::dropped));
}

TEST(Held, AThrowAfterHoldingGivesItsOwnReason) {
  std::vector<Held> kept;
  Tester tester(one_field(), BoltScript{[&](const Tuple& in, Output& out, Context&) {
                  Held held = out.hold();
                  if (in.boolean(0)) kept.push_back(std::move(held));
                  throw Error("late trouble");
                }});
  EXPECT_THAT(tester.failure(tester.execute(false)), failed_by(Cause::threw, "late trouble"));
  EXPECT_THAT(tester.failure(tester.execute(true)), failed_by(Cause::threw, "late trouble"));
  EXPECT_TRUE(kept.at(0).expired());
}

TEST(Timers, TicksAndTimersRunAtTheirTimes) {
  std::vector<std::string> calls;
  TimerId repeating{};
  const BoltScript script{
      .open =
          [&](Context& context) {
            context.after(2500ms, [&] { calls.emplace_back("once"); });
            context.cancel(context.after(1s, [&] { calls.emplace_back("cancelled"); }));
            repeating = context.every(1500ms, [&] {
              calls.emplace_back("every");
              if (calls.size() > 3) context.cancel(repeating);
            });
          },
      .tick = [&](Output&) { calls.emplace_back("tick"); }};
  Tester tester(one_field({{"topology.tick.tuple.freq.secs", 2}}), script);
  tester.advance(1499ms);
  EXPECT_THAT(calls, ElementsAre());
  tester.advance(5s);
  EXPECT_THAT(calls, ElementsAre("every", "tick", "once", "every", "tick", "tick"));
}

TEST(Post, CallbacksOfManyThreadsAllRunInTheirOrder) {
  constexpr int kEach = 50'000;  // together more than a mailbox takes
  Tester tester({}, BoltScript());
  Context& context = tester.context();
  std::array<int, 2> next{};
  std::vector<std::jthread> threads;
  threads.reserve(next.size());
  for (int& expected : next) {
    threads.emplace_back([&] {
      for (int i = 0; i < kEach; ++i)
        context.post([&expected, i] { expected += expected == i ? 1 : 0; });
    });
  }
  EXPECT_TRUE(test::eventually([&] {
    tester.advance({});
    return next == std::array{kEach, kEach};
  }));
}

TEST(Metrics, AreFoundAgainByName) {
  Tester tester({}, BoltScript{[](const Tuple&, Output&, Context& context) {
                  context.counter("seen").add(2);
                  context.gauge("level").set(0.5);
                  context.histogram("size").record(9);
                }});
  tester.execute();
  tester.execute();
  EXPECT_EQ(tester.context().counter("seen").value(), 4);
  EXPECT_EQ(tester.context().gauge("level").value(), 0.5);
  EXPECT_EQ(tester.context().histogram("size").quantile(1), 9);
}

TEST(Finish, FollowsAFlushOnceAndEndsTicks) {
  struct Total : Bolt {
    void execute(const Tuple& /*in*/, Output& /*out*/) override {}
    void tick(Output& out) override { out.emit_unanchored("tick"); }
    void flush(Output& out) override { out.emit_unanchored("flush"); }
    void finish(Output& out) override { out.emit_unanchored("finish"); }
  };
  testing::BoltTester<Total> tester(one_field({{"topology.tick.tuple.freq.secs", 1}}));
  tester.finish();
  tester.finish();
  tester.advance(5s);
  EXPECT_THAT(tester.take_values(), ElementsAre(List{"flush"}, List{"finish"}, List{"flush"}));
}

}  // namespace
}  // namespace gale
