#include "base/text.hpp"

#include <gtest/gtest.h>

#include <vector>

#include "base/clock.hpp"

namespace gale {
namespace {

TEST(Text, ControlCharactersCannotForgeALineOrSteerATerminal) {
  EXPECT_EQ(printable("a\nb\r\033[2J\x7f"), "a\\nb\\x0d\\x1b[2J\\x7f");
  EXPECT_EQ(printable("\xc2\x9bm"), "\\u009bm");
  EXPECT_EQ(printable("naïve £ 単語"), "naïve £ 単語");
}

TEST(Text, AbridgingKeepsWholeCharacters) {
  EXPECT_EQ(abridged("short", 5), "short");
  EXPECT_EQ(abridged("単語単語", 7), "単語...");
}

TEST(Text, SuggestsANearNameOrListsAll) {
  const std::vector<std::string> known = {"count", "split"};
  EXPECT_EQ(suggestion("spilt", known), "did you mean 'split'?");
  EXPECT_EQ(suggestion("Count", known), "did you mean 'count'?");
  EXPECT_EQ(suggestion("words", known), "there are: count, split");
  EXPECT_EQ(suggestion("words", {}), "there are none");
}

TEST(Text, FormatsQuantities) {
  EXPECT_EQ(format_count(1234567), "1,234,567");
  EXPECT_EQ(format_bytes(1023), "1023 B");
  EXPECT_EQ(format_bytes(1536), "1.5 KiB");
  EXPECT_EQ(format_bytes(kMaxTupleBytes), "64 MiB");
  EXPECT_EQ(format_duration(250ms), "250 ms");
  EXPECT_EQ(format_duration(30s), "30 s");
}

}  // namespace
}  // namespace gale
