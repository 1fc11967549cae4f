#include <gmock/gmock.h>

#include <csignal>

#include "cli/commands.hpp"
#include "support/expect.hpp"

namespace gale::test {
namespace {

using testing::HasSubstr;

bool eventually_prints(const Program& program, const std::string& text) {
  return eventually(
      [&] { return (program.output() + program.errors()).find(text) != std::string::npos; });
}

struct Running : BothWays {};

INSTANTIATE_TEST_SUITE_P(, Running, testing::Bool(), BothWays::name);

TEST_P(Running, CtrlCDrainsAndExits130) {
  Program program(command(scenario("copy", "-")));
  program.write_input("first\n");
  ASSERT_TRUE(eventually_prints(program, "first\n"));
  program.interrupt();
  EXPECT_EQ(program.wait(), 130);
  EXPECT_THAT(program.errors(),
              testing::AllOf(HasSubstr("draining"), testing::Not(HasSubstr("error"))));
}

TEST_P(Running, SigtermToTheWholeGroupDrainsToo) {
  Program program(command(scenario("copy", "-")));
  program.write_input("first\n");
  ASSERT_TRUE(eventually_prints(program, "first\n"));
  ::kill(-program.pid(), SIGTERM);
  EXPECT_EQ(program.wait(), 143);
  EXPECT_THAT(program.errors(), testing::Not(HasSubstr("error")));
}

TEST_P(Running, ASecondCtrlCStopsAtOnce) {
  Program program(command(scenario("copy", dir.write("f", "hang\n"))));
  ASSERT_TRUE(eventually_prints(program, "hanging"));
  program.interrupt();
  ASSERT_TRUE(eventually_prints(program, "draining"));
  program.interrupt();
  EXPECT_EQ(program.wait(), 130);
  EXPECT_THAT(program.errors(), testing::Not(HasSubstr("in flight"))) << "it waited for the drain";
  for (const int worker : program.workers(0)) EXPECT_FALSE(is_alive(worker));
}

TEST_P(Running, EveryMistakeOfATopologyIsListed) {
  Program program(command(scenario("invalid", "-")));
  EXPECT_EQ(program.finish(), 1);
  EXPECT_EQ(program.errors(),
            "gale: error: topology 'invalid': bolt 'd': parallelism must be at least 1, not 0\n"
            "gale: error: topology 'invalid': bolt 'd': it subscribes to 'aa', which is no "
            "component; did you mean 'a'?\n");
}

TEST_P(Running, ABoltThatCannotOpenStopsTheJobBeforeAnyTuple) {
  Program program(command(scenario("no-database", dir.write("f", "line\n"))));
  EXPECT_EQ(program.finish(), 1);
  EXPECT_THAT(program.errors(), HasSubstr("error: d (task 7) failed in open: no database\n"));
  EXPECT_EQ(program.output(), "");
}

struct GaleRun : testing::Test {
  static std::string error_of(const Command& command, int status = 1) {
    Program program(command);
    EXPECT_EQ(program.finish(), status);
    return program.errors();
  }

  TempDir dir;
};

TEST_F(GaleRun, NoWorkerOutlivesAKill) {
  Program program(under_gale(scenario("copy", dir.write("f", "hang\n"))));
  ASSERT_TRUE(eventually_prints(program, "hanging"));
  const std::vector<int> workers = program.workers(2);
  ::kill(workers[0], SIGSTOP);
  ::kill(program.pid(), SIGKILL);
  EXPECT_TRUE(eventually([&] { return std::ranges::none_of(workers, is_alive); }));
}

TEST_F(GaleRun, AWorkerThatDiesOfAnySignalIsRestarted) {
  Program program(under_gale(scenario("copy", "-")));
  std::size_t starts = 2;
  for (const int signal : {SIGPIPE, SIGTERM}) {
    ::kill(program.workers(starts++).back(), signal);
    EXPECT_TRUE(eventually_prints(program, "signal " + std::to_string(signal)));
  }
  program.write_input("still here\n");
  EXPECT_EQ(program.finish(), 0);
  EXPECT_EQ(program.output(), "still here\n");
}

TEST_F(GaleRun, ADrainThatCannotEndNamesTheStuckTask) {
  Program program(under_gale(scenario("copy", dir.write("f", "hang\n")),
                             {"topology.message.timeout.secs=0.2"}));
  ASSERT_TRUE(eventually_prints(program, "hanging"));
  program.interrupt();
  EXPECT_EQ(program.wait(), 130);
  EXPECT_THAT(program.errors(), testing::AllOf(HasSubstr("b (task 4) did not stop in time"),
                                               HasSubstr("still in flight")));
}

TEST_F(GaleRun, SettingsOverrideTheTopologys) {
  const std::string errors = error_of(
      under_gale(word_count(dir.write("f", "a")), {"topology.workers=3", "topology.debug=true"}),
      0);
  EXPECT_THAT(errors, testing::AllOf(HasSubstr("local:6702 {"),
                                     HasSubstr(R"(emits on 'default': ["a",1])")));
}

TEST_F(GaleRun, NamesWhatIsWrongWithItsArguments) {
  EXPECT_THAT(error_of(under_gale({dir.path("missing")})),
              HasSubstr("missing': No such file or directory"));
  EXPECT_THAT(error_of(under_gale({"true"})),
              HasSubstr("'true' exited with status 0 before it called gale::run()"));
  EXPECT_THAT(error_of(under_gale({built("bin/word-count")})), HasSubstr("usage: word-count FILE"));
  EXPECT_THAT(error_of(under_gale(word_count("-"), {"workers"})),
              HasSubstr("-c takes key=value, not 'workers'"));
  EXPECT_THAT(error_of(under_gale(word_count("-"), {"topology.workers=0"})),
              HasSubstr("must be from 1 to 1000, not 0"));
  EXPECT_THAT(error_of({built("bin/gale"), "run"}, 2), HasSubstr("command is required"));
}

TEST_F(GaleRun, AWorkerThatBuildsAnotherTopologyIsRefused) {
  EXPECT_THAT(error_of(under_gale(scenario("fickle", "-"))),
              HasSubstr("another topology than the one that was submitted: /components/d"));
}

TEST_F(GaleRun, ALineThatKeepsFailingStopsTheJobOrBecomesADeadLetter) {
  const std::string file = dir.write("f", "good\nthrow\n");
  EXPECT_THAT(error_of(under_gale(scenario("copy", file), {"gale.retry.delay.secs=0"})),
              HasSubstr("line 2 of '" + file +
                        "' failed 10 times, last because b (task 4) threw: told to\\nthrow"));

  Program program(under_gale(scenario("dead-letters", file), {"gale.retry.delay.secs=0"}));
  EXPECT_EQ(program.finish(), 0);
  EXPECT_THAT(
      program.output(),
      testing::AllOf(HasSubstr("good\n"), HasSubstr("throw\tb (task 4) threw: told to\\nthrow\n")));
}

TEST_F(GaleRun, ALineThatKeepsCrashingItsWorkerStopsTheJob) {
  EXPECT_THAT(error_of(under_gale(scenario("copy", dir.write("f", "good\ncrash\n")))),
              HasSubstr("gave up after 5 worker crashes without progress; the last: worker "
                        "local:6701 was killed"));
}

}  // namespace
}  // namespace gale::test
