#include <gmock/gmock.h>
#include <sys/stat.h>

#include "cli/commands.hpp"
#include "support/expect.hpp"

namespace gale::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

struct Plan : testing::Test {
  /// Standard output if it succeeds, else standard error.
  static std::string gale(Command arguments, int status = 0, const std::string& input = "") {
    arguments.insert(arguments.begin(), built("bin/gale"));
    Program program(arguments);
    program.write_input(input);
    EXPECT_EQ(program.finish(), status) << program.errors();
    return status == 0 && arguments[1] == "plan" ? program.output() : program.errors();
  }

  static std::string colours_on_three(Command options, int status = 0) {
    options.insert(options.begin(), {"plan", "--supervisors", "3", "--slots", "1"});
    options.push_back(built("bin/colours"));
    return gale(options, status);
  }

  std::string script(const std::string& body) const {
    const std::string path = dir.write("scheduler", "#!/bin/sh\n" + body + "\n");
    ::chmod(path.c_str(), 0700);
    return path;
  }

  TempDir dir;
  std::string snapshot = R"({"supervisors": [{"id": "a\u001b", "ports": [1]}], "topologies": [
      {"id": "t", "workers": 2, "components": [{"id": "c", "executors": 2}]},
      {"id": "u", "workers": 1, "components": [{"id": "c", "executors": 1}]}]})";
};

TEST_F(Plan, DrawsATopologyOnAClusterOfAGivenSize) {
  EXPECT_EQ(colours_on_three({}),
            R"(colours: scheduled by traffic, cost 0 for a traffic of 2, imbalance 1.00
  2 workers at an imbalance of 1.00, with 0% of the traffic between hosts and 0% between workers
  host s1
  └─ s1:6700 {1, 3-4, 7, 9, 11}  ████████████████████ 50% of the load
       blue-spout   1
       green-bolt   3-4
       yellow-bolt  7, 9, 11
  host s2
  └─ s2:6700 {2, 5-6, 8, 10, 12}  ████████████████████ 50% of the load
       blue-spout   2
       green-bolt   5-6
       yellow-bolt  8, 10, 12
)");
}

TEST_F(Plan, ExitsWith0WhenATopologyDoesNotFit) {
  EXPECT_THAT(
      gale({"plan", "--scheduler", "storm", "--json", "-"}, 0, snapshot),
      AllOf(HasSubstr(
                R"("assignment":[{"executors":[[1,1],[2,2]],"port":1,"supervisor":"a\u001b"}])"),
            HasSubstr(R"("status":"partial")"), HasSubstr(R"("status":"unscheduled")")));
  EXPECT_THAT(
      gale({"plan", "--explain", dir.write("s.json", snapshot)}),
      AllOf(
          HasSubstr("c  2: there is only one worker"),
          HasSubstr("nowhere\n       c  1: it has 0 of 1 worker, and the cluster has no free slot"),
          HasSubstr("host a\\x1b\n")));
}

TEST_F(Plan, ComparesSchedulersAndShowsWhatWouldMove) {
  EXPECT_THAT(colours_on_three({"--lose", "s1"}),
              HasSubstr("5 of 10 executors move:\n    s1:6700 → s3:6700  blue-spout 1; green-bolt "
                        "3-4; yellow-bolt 7, 9, 11\n"));
  EXPECT_THAT(colours_on_three({"--add", "1"}), HasSubstr("nothing moves"));
  EXPECT_THAT(colours_on_three({"--compare", "--add", "1", "-c", "topology.workers=4"}),
              AllOf(testing::ContainsRegex("traffic +scheduled +4 [^\n]* 1.20 +2\n"),
                    testing::ContainsRegex("even +partial +3 "), HasSubstr("jstorm"),
                    HasSubstr("resource-aware"), Not(HasSubstr("isolation"))));
}

TEST_F(Plan, NamesWhatIsWrong) {
  EXPECT_THAT(gale({"plan", "-"}, 1, R"({"supervisors": [{"id": 1}]})"),
              HasSubstr("standard input: supervisors[0].id must be a string, not 1"));
  EXPECT_THAT(gale({"plan", "/dev/zero"}, 1), HasSubstr("is over the limit of 64 MiB"));
  EXPECT_THAT(gale({"plan", built("bin/colours")}, 1), HasSubstr("add --supervisors"));
  EXPECT_THAT(colours_on_three({"--lose", "s4"}, 1), HasSubstr("there is no host 's4'"));
  EXPECT_THAT(colours_on_three({"--scheduler", "MultitenantScheduler"}, 1),
              HasSubstr("use 'resource-aware'"));
}

TEST_F(Plan, ASnapshotCannotMakeItRunAProgram) {
  const std::string program = script("echo ran > " + dir.path("ran"));
  snapshot.insert(1, R"("config": {"storm.scheduler": ")" + program + "\"},");
  EXPECT_THAT(gale({"plan", "--compare", "-"}, 1, snapshot),
              HasSubstr("to run it, say --scheduler"));
  EXPECT_EQ(dir.read("ran"), "");
}

TEST_F(Plan, TheExampleSchedulersPlanAndRun) {
  EXPECT_THAT(colours_on_three({"--scheduler", built("bin/one-worker")}),
              AllOf(HasSubstr("s1 had the most free slots"),
                    HasSubstr("s1:6700 {1, 2, 3-4, 5-6, 7, 8, 9, 10, 11, 12}")));
  EXPECT_THAT(gale({"run", "--scheduler", EXAMPLES_DIR "/schedulers/by_component.py",
                    built("bin/colours")}),
              AllOf(HasSubstr("local:6701 {3-4, 5-6}"), HasSubstr("sum of squares = 667,667,000")));
}

TEST_F(Plan, ACustomSchedulerThatCrashesHangsOrTalksNonsenseIsReported) {
  const auto error_of = [&](const std::string& body) {
    return colours_on_three({"--scheduler", script(body)}, 1);
  };
  EXPECT_THAT(error_of("kill -SEGV $$"), HasSubstr("was killed by signal 11"));
  EXPECT_THAT(error_of("echo hello"), HasSubstr("gave an invalid answer: parse error at line 1"));
  EXPECT_THAT(error_of(R"(echo '{"topologies": []}')"),
              HasSubstr("topology 'colours' is left out"));
  EXPECT_THAT(error_of("yes"), HasSubstr("is over the limit of 64 MiB"));

  const std::string hang = script("sleep 600 & echo $! > " + dir.path("pid") + "; wait");
  EXPECT_THAT(colours_on_three({"-c", "gale.scheduler.timeout.secs=1", "--scheduler", hang}, 1),
              HasSubstr("did not finish within 1 s"));
  EXPECT_TRUE(eventually([&] { return !is_alive(std::stoi(dir.read("pid"))); }))
      << "its child lives on";
}

TEST_F(Plan, ABadRoundCostsARunOnlyThatRound) {
  const std::string flaky =
      script("if [ -e " + dir.path("once") + " ]; then exec " + built("bin/one-worker") +
             "; fi; touch " + dir.path("once") + "; exit 3");
  EXPECT_THAT(gale({"run", "--scheduler", flaky, built("bin/colours")}),
              AllOf(HasSubstr("warning: a scheduling round failed"),
                    HasSubstr("exited with status 3"), HasSubstr("sum of squares")));
  EXPECT_THAT(gale({"run", "--scheduler", script("exit 3"), built("bin/colours")}, 1),
              HasSubstr("cannot schedule the topology"));
}

TEST_F(Plan, ARunThatCannotBePlacedSaysWhy) {
  EXPECT_THAT(gale({"run", "-c", "task.on.differ.node=true", built("bin/colours")}, 1),
              HasSubstr("a supervisor may have only 1"));
}

TEST_F(Plan, ARunSavesWhatItMeasuredWithoutSecretsAndTheNextIsPlacedByIt) {
  const std::string saved = dir.path("run.json");
  const Command count = {built("bin/word-count"), "--", dir.write("text", "a b c\n")};
  const auto run = [&](Command options) {
    options.insert(options.end(), count.begin(), count.end());
    return gale(options);
  };
  run({"run", "-c", "db.password=hunter2", "--save", saved});
  EXPECT_THAT(dir.read("run.json"), AllOf(HasSubstr(R"("load":)"), Not(HasSubstr("hunter2"))));
  EXPECT_THAT(gale({"plan", "--rebalance", saved}), HasSubstr("word-count: scheduled by traffic"));

  dir.write("run.json", R"({"supervisors": [], "topologies": [{"id": "word-count", "components": [
      {"id": "lines", "load": 9}, {"id": "split", "load": 1}, {"id": "count", "load": 1}, {"id": "rank", "load": 1}, {"id": "print", "load": 1}]}]})");
  EXPECT_THAT(run({"run", "--measured", saved}), HasSubstr(" {5}  "));
}

}  // namespace
}  // namespace gale::test
