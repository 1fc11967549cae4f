#include "model/job.hpp"

#include <gmock/gmock.h>

#include "support/specs.hpp"

namespace gale::model {
namespace {

using testing::HasSubstr;

WorkerState running() { return {.ready = true, .started = true}; }

TopologySpec topology(bool bounded, bool with_totals) {
  TopologySpec spec = test::colours(2);
  spec.components[0].bounded = bounded;
  spec.components[1].has_finish = spec.components[2].has_finish = with_totals;
  return spec;
}

struct Driven {
  explicit Driven(const TopologySpec& spec) : job(spec, 2) { say(running()); }

  void say(const WorkerState& state) {
    job.on_state(0, state, now);
    job.on_state(1, state, now);
  }
  void complete_round(bool quiet) {
    say({.ready = true,
         .started = true,
         .exhausted = true,
         .round = job.directive().round,
         .quiet = quiet});
  }
  void run_to_end() {
    for (int round = 0; round < 10 && !job.outcome(); ++round) complete_round(true);
  }
  void crash() {
    job.on_worker_lost(1, "worker b:1 crashed", now);
    job.on_state(1, running(), now);
  }
  Outcome outcome() const { return job.outcome().value_or(Outcome{-1, "still running"}); }

  TimePoint now;
  Job job;
};

WorkerStats spout_stats(TaskStats task) { return {.executors = {{.tasks = {std::move(task)}}}}; }

TEST(Job, SpoutsOpenOnlyWhenEveryWorkerIsReady) {
  Job job(topology(true, false), 2);
  job.on_state(0, {.ready = true}, {});
  EXPECT_FALSE(job.directive().open);
  job.on_state(1, {.ready = true}, {});
  EXPECT_EQ(job.directive(), (Directive{.open = true, .active = true}));
}

TEST(Job, DrainsUntilQuietThenFinishesOneBoltAtATime) {
  struct Step {
    const char* why;
    bool quiet;
    std::uint64_t round;
    std::uint32_t finished_bolts;
  };
  Driven driven(topology(true, true));
  for (const Step& step :
       {Step{"the input has ended", false, 1, 0}, Step{"trees are open", false, 2, 0},
        Step{"green may finish", true, 3, 1}, Step{"its output is held", false, 4, 1},
        Step{"yellow may finish", true, 5, 2}}) {
    driven.complete_round(step.quiet);
    EXPECT_EQ(driven.job.directive().round, step.round) << step.why;
    EXPECT_EQ(driven.job.directive().finished_bolts, step.finished_bolts) << step.why;
    EXPECT_TRUE(driven.job.directive().active) << "a failed tuple must still be replayed";
  }
  driven.complete_round(true);
  EXPECT_EQ(driven.outcome(), Outcome());
  EXPECT_TRUE(driven.job.directive().stop);
}

TEST(Job, RoundsThatFindWorkSlowDown) {
  Driven driven(topology(true, false));
  for (int round = 0; round < 20; ++round) {
    if (driven.job.deadline() != kNever) driven.job.on_tick(driven.now = driven.job.deadline());
    driven.complete_round(false);
  }
  EXPECT_EQ(driven.job.deadline() - driven.now, 100ms);
}

TEST(Job, ABrokenLinkRestartsTheRound) {
  Driven driven(topology(true, false));
  driven.complete_round(false);
  driven.job.on_state(0, {.ready = true, .exhausted = true, .broken_links = 1}, driven.now);
  EXPECT_EQ(driven.job.directive().round, 2);
}

TEST(Job, AnInterruptDrainsAndFinishesNothing) {
  Driven driven(topology(true, true));
  driven.job.interrupt(130, driven.now);
  EXPECT_FALSE(driven.job.directive().active);
  driven.complete_round(true);
  EXPECT_EQ(driven.outcome(), (Outcome{130, ""}));
  EXPECT_EQ(driven.job.directive().finished_bolts, 0);
}

TEST(Job, ADrainGetsOneMessageTimeout) {
  Driven driven(topology(false, false));
  driven.job.interrupt(130, driven.now);
  driven.job.on_tick(driven.now + 29s);
  EXPECT_FALSE(driven.job.outcome());
  driven.job.on_tick(driven.now + 30s);
  EXPECT_EQ(driven.outcome().exit_status, 130);
  EXPECT_THAT(driven.outcome().message, HasSubstr("still in flight"));
}

TEST(Job, TotalsAreNotTrustedAfterAFailureOrACrash) {
  Driven failed(topology(true, true));
  failed.job.on_state(0, {.ready = true, .first_failure = "a tuple failed: why"}, failed.now);
  failed.run_to_end();
  EXPECT_EQ(failed.outcome().exit_status, 1);
  EXPECT_THAT(failed.outcome().message,
              testing::AllOf(HasSubstr("'green', 'yellow' cannot be trusted: a tuple failed: why"),
                             HasSubstr("KeyedState")));

  Driven crashed(topology(true, true));
  crashed.crash();
  crashed.run_to_end();
  EXPECT_THAT(crashed.outcome().message, HasSubstr("cannot be trusted: worker b:1 crashed"));
}

TEST(Job, WithoutTotalsACrashIsSurvived) {
  Driven driven(topology(true, false));
  driven.complete_round(false);
  driven.crash();
  driven.run_to_end();
  EXPECT_EQ(driven.outcome(), Outcome());
}

TEST(Job, ACrashWhileFinishingEndsItAtOnce) {
  Driven driven(topology(true, true));
  driven.complete_round(false);
  driven.complete_round(true);
  driven.crash();
  EXPECT_EQ(driven.outcome().exit_status, 1);
}

TEST(Job, ABoundedJobStopsAfterFiveCrashesWithoutProgress) {
  struct Case {
    const char* why;
    bool bounded;
    std::function<TaskStats(int)> stats;
    bool stops;
  };
  const std::vector<Case> cases = {
      {"the position stands", true,
       [](int life) { return TaskStats{.acked = 9U + life, .positions = {{"1/1", 7}}}; }, true},
      {"the position moves", true, [](int life) { return TaskStats{.positions = {{"1/1", life}}}; },
       false},
      {"each life gets as far", true, [](int) { return TaskStats{.acked = 50}; }, true},
      {"each life gets further", true, [](int life) { return TaskStats{.acked = 50U + life}; },
       false},
      {"it is endless", false, [](int) { return TaskStats(); }, false},
  };
  for (const auto& [why, bounded, stats, stops] : cases) {
    Driven driven(topology(bounded, false));
    for (int life = 0; life < 5; ++life) {
      EXPECT_FALSE(driven.job.outcome()) << why;
      driven.job.on_stats(spout_stats(stats(life)));
      driven.crash();
    }
    EXPECT_THAT(driven.outcome().message,
                HasSubstr(stops ? "5 worker crashes without progress" : "still running"))
        << why;
  }
}

TEST(Job, OnlyAnEndlessJobThatHasRunOutlastsAFault) {
  const WorkerState faulty{.fault = Fault{"no database", true}};
  Driven endless(topology(false, false));
  endless.job.on_state(0, faulty, endless.now);
  EXPECT_FALSE(endless.job.outcome());

  Driven bounded(topology(true, false));
  bounded.job.on_state(0, faulty, bounded.now);
  EXPECT_EQ(bounded.outcome(), (Outcome{1, "no database"}));

  Job starting(topology(false, false), 2);
  starting.on_state(0, faulty, {});
  EXPECT_EQ(starting.outcome(), (Outcome{1, "no database"}));
}

TEST(Job, AFaultWhileClosingIsToldAfterAnInterruptToo) {
  Driven driven(topology(false, false));
  driven.job.interrupt(130, driven.now);
  driven.run_to_end();
  driven.say({.fault = Fault{"commit failed"}});
  EXPECT_EQ(driven.outcome(), (Outcome{1, "commit failed"}));
}

TEST(Job, ACrashWhileClosingSpoilsASuccess) {
  Driven driven(topology(true, false));
  driven.run_to_end();
  driven.crash();
  EXPECT_EQ(driven.outcome(), (Outcome{1, "worker b:1 crashed while stopping"}));
}

}  // namespace
}  // namespace gale::model
