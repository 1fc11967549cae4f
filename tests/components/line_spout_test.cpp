#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <gale/gale.hpp>
#include <gale/testing.hpp>

#include "base/clock.hpp"
#include "components/spool.hpp"
#include "support/expect.hpp"
#include "support/temp_dir.hpp"

namespace gale {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;
using Tester = testing::SpoutTester<LineSpout>;

struct LineSpoutTest : ::testing::Test {
  static void emit_all(Tester& tester) {
    while (tester.next() == Next::more()) {
    }
  }

  /// Fails "two" and waits for whatever the spout emits next.
  static testing::Emitted fail_two(Tester& tester, Failure::Cause cause = Failure::Cause::threw) {
    tester.take_emitted();
    tester.fail(1, {cause, 9, "parse", "bad line"});
    const Next wait = tester.next();
    tester.advance(wait.delay());
    emit_all(tester);
    return tester.take_emitted().at(0);
  }

  test::TempDir dir;
  File file{dir.write("f", "one\ntwo\nthree\n")};
  Config three_tries{Map{{"gale.retry.limit", 3}}};
};

TEST_F(LineSpoutTest, ReplaysAFailedLineWithBackOff) {
  Tester tester({}, file);
  emit_all(tester);
  EXPECT_THAT(tester.take_values(), ElementsAre(List{"one"}, List{"two"}, List{"three"}));
  for (const Duration delay : {10ms, 20ms, 40ms}) {
    tester.fail(1);
    EXPECT_EQ(tester.next(), Next::after(delay));
    tester.advance(delay);
    emit_all(tester);
    EXPECT_THAT(tester.take_values(), ElementsAre(List{"two"}));
  }
  EXPECT_EQ(tester.next(), Next::done());
}

TEST_F(LineSpoutTest, ALineThatKeepsFailingBecomesADeadLetter) {
  Tester tester({.config = three_tries}, file);
  emit_all(tester);
  EXPECT_EQ(fail_two(tester).stream, "default");
  EXPECT_EQ(fail_two(tester).stream, "default");
  const testing::Emitted dead = fail_two(tester);
  EXPECT_EQ(dead.stream, kDeadLetters);
  EXPECT_THAT(dead.values, ElementsAre("two", "parse (task 9) threw: bad line"));
  EXPECT_EQ(fail_two(tester).stream, kDeadLetters) << "a dead letter is tracked too";
}

TEST_F(LineSpoutTest, WithNoDeadLetterStreamItStopsTheJob) {
  Tester tester({.unsubscribed = {kDeadLetters}, .config = three_tries}, file);
  emit_all(tester);
  for (int loss = 0; loss < 10; ++loss) fail_two(tester, Failure::Cause::link_lost);
  fail_two(tester);
  fail_two(tester);
  EXPECT_THAT(test::error_of([&] { fail_two(tester); }),
              HasSubstr("line 2 of '" + file.path +
                        "' failed 3 times, last because parse (task 9) threw: bad line"));
}

TEST_F(LineSpoutTest, ItsPositionNeverPassesALineThatIsNotAcked) {
  Tester tester({}, file);
  emit_all(tester);
  tester.ack(0);
  tester.ack(2);
  EXPECT_THAT(tester.spout().positions(), ElementsAre(Pair("1/1", 4)));

  Tester successor({}, file);
  successor.spout().seek(tester.spout().positions());
  emit_all(successor);
  EXPECT_THAT(successor.take_values(), ElementsAre(List{"two"}, List{"three"}));
  tester.ack(1);
  EXPECT_THAT(tester.spout().positions(), ElementsAre(Pair("1/1", 14)));
}

TEST(Spool, KeepsWhatIsNotAckedAndLittleMore) {
  constexpr std::uint64_t kTotal = 40 << 20;
  constexpr std::uint64_t kUnacked = 1 << 20;
  const auto byte_at = [](std::uint64_t offset) { return static_cast<char>(offset >> 16); };
  auto [from_pipe, to_pipe] = make_pipe();
  const components::SpoolFeeder feeder(std::move(from_pipe), 1);
  const std::jthread producer([&, pipe = std::move(to_pipe)] {
    for (std::uint64_t offset = 0; offset < kTotal; offset += 1 << 16) {
      write_all(pipe.get(), std::string(1 << 16, byte_at(offset)), "the pipe");
    }
  });

  const Fd spool = Fd::open(feeder.path(), O_RDWR);
  components::SpoolReader reader(spool.get(), 0, 1, [] {});
  std::vector<char> buffer(1 << 16);
  std::uint64_t offset = 0;
  for (std::optional<std::size_t> count; (count = reader.read(buffer, offset, "it")) != 0;) {
    offset += count.value_or(0);
    if (offset <= kUnacked) continue;
    reader.release(offset - kUnacked);
    reader.read(buffer, offset - kUnacked, "it");
    EXPECT_EQ(buffer[0], byte_at(offset - kUnacked));
    struct stat status{};
    ::fstat(spool.get(), &status);
    EXPECT_LT(status.st_blocks * 512, 12 << 20);
  }
  EXPECT_EQ(offset, kTotal);
}

TEST(FileBolt, AppendsOneLineForEachTupleAndThenAcks) {
  const test::TempDir dir;
  testing::BoltTester<FileBolt> tester({.input = {"a", "b", "c"}}, dir.write("out", "old\n"));
  EXPECT_TRUE(tester.acked(tester.execute("back\\slash", -7, 0.25)));
  tester.execute("two\nlines\tand a tab", nullptr, List{true, Bytes{"\x01\xff"}});
  EXPECT_EQ(dir.read("out"),
            "old\nback\\slash\t-7\t0.25\ntwo\\nlines\\tand a tab\tnull\t[true,\"01ff\"]\n");
}

TEST(FileBolt, EscapesAHugeValueInOnePass) {
  const test::TempDir dir;
  testing::BoltTester<FileBolt> tester({.input = {"a", "b"}}, dir.path("out"));
  tester.execute(std::string(20 << 20, '\t'), 1);
  EXPECT_EQ(dir.read("out").size(), (40 << 20) + 3);
}

TEST(FileBolt, AFullDiskStopsTheJob) {
  testing::BoltTester<FileBolt> tester({.input = {"a"}}, "/dev/full");
  EXPECT_THAT(test::error_of([&] { tester.execute("x"); }),
              HasSubstr("cannot write to '/dev/full': No space left"));
}

}  // namespace
}  // namespace gale
