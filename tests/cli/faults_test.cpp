// Faults that Storm's users have met, on real processes.

#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>
#include <set>
#include <sstream>

#include "cli/commands.hpp"
#include "support/expect.hpp"

namespace gale::test {
namespace {

/// The last count that each of the two `Flood` tasks has printed.
std::array<std::uint64_t, 2> flood_counts(const Program& program) {
  std::array<std::uint64_t, 2> counts{};
  std::istringstream lines(program.output());
  std::size_t task = 0;
  for (std::uint64_t count = 0; lines >> task >> count;)
    counts.at(task) = std::max(counts.at(task), count);
  return counts;
}

bool both_floods_gain(const Program& program, std::uint64_t gain) {
  const auto before = flood_counts(program);
  return eventually([&] {
    const auto now = flood_counts(program);
    return now[0] >= before[0] + gain && now[1] >= before[1] + gain;
  });
}

std::string numbered_lines(int from, int to) {
  std::string text;
  for (int line = from; line < to; ++line)
    text += std::to_string(line) + std::string(40, '.') + "\n";
  return text;
}

std::set<std::string> distinct_lines(const std::string& text) {
  std::set<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.insert(line);
  return lines;
}

TEST(Faults, StandardInputLosesNoLineWhicheverWorkerIsKilled) {
  constexpr int kStep = 40'000;
  Program program(under_gale(scenario("copy", "-")));
  std::vector<int> running = program.workers(2);
  for (int step = 0; step < 4; ++step) {
    const std::size_t printed = program.output().size();
    program.write_input(numbered_lines(step * kStep, (step + 1) * kStep));
    ASSERT_TRUE(eventually([&] { return program.output().size() > printed; }));
    ::kill(running.at(step % 2), SIGKILL);
    running.at(step % 2) = program.workers(3 + step).back();
  }
  EXPECT_EQ(program.finish(), 0) << program.errors();
  // A kill may cut a line short as it is printed, and then the next one follows on from it.
  const std::string output = program.output();
  const std::set<std::string> lines = distinct_lines(output);
  for (const std::string& line : distinct_lines(numbered_lines(0, 4 * kStep))) {
    ASSERT_TRUE(lines.contains(line) || output.find(line) != std::string::npos) << line;
  }
}

TEST(Faults, HalfFailAndHalfAreNeverAnswered) {
  constexpr std::size_t kLedgerTrees = 1 << 16;
  Program program(under_gale(scenario("neglect"),
                             {"topology.message.timeout.secs=0.05",
                              "gale.ledger.max.bytes=" + std::to_string(kLedgerTrees * 32)}));
  ASSERT_EQ(program.finish(), 0) << program.errors();
  std::size_t failures = 0;
  std::size_t timeouts = 0;
  std::size_t most_open = 0;
  std::istringstream(program.output()) >> failures >> timeouts >> most_open;
  EXPECT_EQ(failures, 10'000'000);
  EXPECT_THAT(timeouts, testing::AllOf(testing::Ge(5'000'000), testing::Lt(5'001'000)));
  EXPECT_LE(most_open, kLedgerTrees) << "the open trees are all that memory follows";
}

TEST(Faults, SpoutsRegainTheirRateHoweverOftenASinkSlowsDown) {
  const TempDir dir;
  Program program(under_gale(scenario("moody", dir.path("slow"))));
  const auto set_mood = [&](bool slow) {
    const std::size_t seen = program.errors().size();
    slow ? static_cast<void>(dir.write("slow", ""))
         : static_cast<void>(std::filesystem::remove(dir.path("slow")));
    return eventually([&] {
      return program.errors().find(slow ? "mood: slow" : "mood: fast", seen) != std::string::npos;
    });
  };
  for (int swing = 0; swing < 100; ++swing) {
    ASSERT_TRUE(set_mood(true));
    if (swing == 50) {
      ::kill(program.workers(2).at(1), SIGKILL);
      ASSERT_TRUE(set_mood(true));
    }
    ASSERT_TRUE(set_mood(false));
  }
  // With the windows of the slow sink, this would take longer than the test waits.
  EXPECT_TRUE(both_floods_gain(program, 5'000'000));
  program.interrupt();
  EXPECT_EQ(program.wait(), 130);
}

TEST(Faults, UntrackedSpoutsWaitForAFrozenWorkerAndThenResume) {
  Program program(under_gale(scenario("untracked"), {"gale.link.timeout.secs=0.3"}));
  ASSERT_TRUE(both_floods_gain(program, 100'000));
  const auto emitted = [&] { return flood_counts(program)[0] + flood_counts(program)[1]; };
  const int last_worker = program.workers(2).at(1);
  ::kill(last_worker, SIGSTOP);

  // The spouts stop within one window, and stay stopped after their link has timed out.
  const std::uint64_t stalled = settled_value(emitted);
  std::this_thread::sleep_for(std::chrono::seconds(1));
  EXPECT_LT(emitted() - stalled, 1'000'000);

  ::kill(last_worker, SIGCONT);
  EXPECT_TRUE(both_floods_gain(program, 1'000'000));
  EXPECT_EQ(program.workers(2).size(), 2) << "nothing was restarted";
}

}  // namespace
}  // namespace gale::test
