#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <csignal>
#include <map>
#include <random>

#include "cli/commands.hpp"
#include "support/expect.hpp"

namespace gale::test {
namespace {

using testing::HasSubstr;
using namespace std::string_literals;

struct Text {
  std::string text;
  std::string counts;
};

/// Words of a skewed frequency, with `separator` after about every tenth.
Text random_text(std::size_t words, const std::string& separator) {
  std::mt19937 random(words);
  std::map<std::string, int> counts;
  Text result;
  for (std::size_t i = 0; i < words; ++i) {
    const std::string word = fmt::format("w{}", random() % (1 + (random() % 5000)));
    ++counts[word];
    result.text += word + (random() % 10 == 0 ? separator : " ");
  }
  std::multimap<int, std::string, std::greater<>> ranked;
  for (const auto& [word, count] : counts) ranked.emplace(count, word);
  for (const auto& [count, word] : ranked) result.counts += fmt::format("{}\t{}\n", word, count);
  return result;
}

struct WordCount : BothWays {
  std::string count(const std::string& text) const {
    Program program(command(word_count(dir.write("text", text))));
    EXPECT_EQ(program.finish(), 0) << program.errors();
    return program.output();
  }
};

INSTANTIATE_TEST_SUITE_P(, WordCount, testing::Bool(), BothWays::name);

TEST_P(WordCount, RanksByCountThenByBytes) {
  EXPECT_EQ(count("to be\tor not\v\fto be \n\n  To é 単語 a\\b \xff x\0y\n"s),
            "be\t2\nto\t2\nTo\t1\na\\b\t1\nnot\t1\nor\t1\nx\0y\t1\né\t1\n単語\t1\n\xff\t1\n"s);
}

TEST_P(WordCount, CountsFilesAsPeopleSaveThem) {
  for (const char* text : {"a b\r\na\r\n",
                           "\xef\xbb\xbf"
                           "a b\na\n",
                           "a b\na", "a b\ra\r"}) {
    EXPECT_EQ(count(text), "a\t2\nb\t1\n");
  }
  EXPECT_EQ(count(""), "");
}

TEST_P(WordCount, CountsManyLinesAndOneHugeLine) {
  for (const char* separator : {"\n", " "}) {
    const Text sample = random_text(1'000'000, separator);
    EXPECT_TRUE(count(sample.text) == sample.counts);
  }
}

TEST_P(WordCount, ReadsStandardInputAndPipes) {
  const Text sample = random_text(1'000'000, "\n");
  for (const char* path : {"-", "/dev/stdin"}) {
    Program program(command(word_count(path)));
    program.write_input(sample.text);
    EXPECT_EQ(program.finish(), 0) << program.errors();
    EXPECT_TRUE(program.output() == sample.counts);
  }
}

TEST_P(WordCount, WaitsForTheWriterOfANamedPipe) {
  ASSERT_EQ(::mkfifo(dir.path("fifo").c_str(), 0600), 0);
  Program program(command(word_count(dir.path("fifo"))));
  dir.write("fifo", "a a\n");
  EXPECT_EQ(program.finish(), 0);
  EXPECT_EQ(program.output(), "a\t2\n");
}

TEST_P(WordCount, TakesAnyFileName) {
  Program program(command(word_count(dir.write("caf\xe9 $(x) 'y'\n", "a"))));
  EXPECT_EQ(program.finish(), 0) << program.errors();
  EXPECT_EQ(program.output(), "a\t1\n");
}

TEST_P(WordCount, AFileThatCannotBeReadIsAnErrorBeforeAnythingStarts) {
  Program missing(command(word_count(dir.path("missing"))));
  EXPECT_EQ(missing.finish(), 1);
  EXPECT_EQ(missing.errors(), "gale: error: spout 'lines': cannot open '" + dir.path("missing") +
                                  "': No such file or directory\n");
  Program folder(command(word_count(dir.path(""))));
  EXPECT_EQ(folder.finish(), 1);
  EXPECT_THAT(folder.errors(), HasSubstr("is a folder"));
}

TEST_P(WordCount, AnEndlessLineIsRefusedWithTheLimit) {
  Program program(command(word_count("/dev/zero")));
  EXPECT_EQ(program.finish(), 1);
  EXPECT_THAT(program.errors(), HasSubstr("of '/dev/zero' is over the limit of 64 MiB"));
  EXPECT_EQ(program.output(), "");
}

TEST_P(WordCount, EndsQuietlyWhenItsReaderGoes) {
  std::string words;
  for (int word = 0; word < 100'000; ++word) words += std::to_string(word) + "\n";
  Command shell = {"bash", "-c", R"("$@" | head -n 1; exit "${PIPESTATUS[0]}")", "bash"};
  std::ranges::copy(command(word_count(dir.write("text", words))), std::back_inserter(shell));
  Program program(shell);
  EXPECT_EQ(program.finish(), 128 + SIGPIPE);
  EXPECT_EQ(program.output(), "0\t1\n");
  EXPECT_THAT(program.errors(), testing::Not(HasSubstr("error")));
}

TEST(WordCountUnderGale, AfterAKillItSaysThatItsTotalsMayBeWrong) {
  Program program(under_gale(word_count("-")));
  program.write_input("a b c\n");
  ASSERT_TRUE(eventually([&] { return program.errors().find(" 1 acked") != std::string::npos; }));
  ::kill(program.workers(2).at(1), SIGKILL);
  EXPECT_EQ(program.finish(), 1);
  EXPECT_THAT(
      program.errors(),
      testing::AllOf(HasSubstr("cannot be trusted: worker local:6701 was killed by signal 9"),
                     HasSubstr("KeyedState")));
}

TEST(Colours, ShowsStormsPlacement) {
  Program program(under_gale({built("bin/colours")}));
  EXPECT_EQ(program.finish(), 0);
  EXPECT_THAT(program.errors(), testing::AllOf(HasSubstr("local:6700 {1, 3-4, 7, 9, 11}"),
                                               HasSubstr("local:6701 {2, 5-6, 8, 10, 12}"),
                                               HasSubstr("sum of squares = 667,667,000")));
  EXPECT_EQ(program.output(), "");
}

}  // namespace
}  // namespace gale::test
