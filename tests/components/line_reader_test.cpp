#include "components/line_reader.hpp"

#include <gmock/gmock.h>

#include <cstring>
#include <map>
#include <random>

#include "gale/basics.hpp"
#include "support/expect.hpp"

namespace gale::components {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Lines = std::map<std::uint64_t, std::string>;

/// With `random`, it also comes in short pieces and is sometimes not there yet.
ReadAt reading(const std::string& text, std::mt19937* random = nullptr) {
  return [&text, random](std::span<char> into, std::uint64_t offset) -> std::optional<std::size_t> {
    if (random != nullptr && (*random)() % 4 == 0) return std::nullopt;
    const std::size_t most = random != nullptr ? 1 + ((*random)() % into.size()) : into.size();
    return offset >= text.size() ? 0 : text.copy(into.data(), most, offset);
  };
}

std::vector<std::string> lines_of(const std::string& text) {
  LineReader reader(reading(text), "'f'", 0, 1);
  std::vector<std::string> lines;
  for (Line line = reader.next(); line.status == Line::Status::found; line = reader.next())
    lines.emplace_back(line.text);
  return lines;
}

TEST(LineReader, ReadsFilesAsPeopleSaveThem) {
  for (const char* text : {"a\n\nb c\n", "a\r\n\r\nb c\r\n", "a\n\nb c",
                           "\xef\xbb\xbf"
                           "a\r\n\nb c\r"}) {
    EXPECT_THAT(lines_of(text), ElementsAre("a", "", "b c")) << text;
  }
  EXPECT_THAT(lines_of(""), ElementsAre());
  EXPECT_THAT(lines_of("\xef\xbb\xbf"), ElementsAre());
  EXPECT_THAT(lines_of("\n"), ElementsAre(""));
  EXPECT_THAT(test::error_of([] {
                lines_of(
                    "\xff\xfe"
                    "a");
              }),
              HasSubstr("'f' is in UTF-16"));
}

TEST(LineReader, TakesALineAtTheLimitAndRefusesALongerOne) {
  EXPECT_EQ(lines_of(std::string(kMaxTupleBytes, 'x') + "\r\n").at(0).size(), kMaxTupleBytes);
  const ReadAt endless = [](std::span<char> into, std::uint64_t) {
    std::memset(into.data(), 'x', into.size());
    return into.size();
  };
  EXPECT_EQ(test::error_of([&] { LineReader(endless, "'f'", 0, 1).next(); }),
            "the line at byte 0 of 'f' is over the limit of 64 MiB for a tuple");
}

TEST(LineReader, SharesAndTheirSuccessorsReadEachLineExactlyOnce) {
  constexpr std::uint64_t kBlock = LineReader::kBlockBytes;
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    std::string text;
    Lines expected;
    while (text.size() < kBlock * 6) {
      // Many lines end at the edge of a block, or next to it.
      const std::size_t to_edge = kBlock - (text.size() % kBlock) + (random() % 3);
      const std::array sizes = {random() % 3, random() % 9000, random() % (kBlock * 2),
                                std::max<std::size_t>(to_edge, 2) - 2};
      const std::string line(sizes.at(random() % sizes.size()),
                             static_cast<char>('a' + (random() % 26)));
      expected[text.size()] = line;
      text += line + "\n";
    }

    Lines found;
    const int shares = 1 + static_cast<int>(seed % 4);
    for (int share = 0; share < shares; ++share) {
      LineReader reader(reading(text, &random), "'f'", share, shares);
      for (Line line = reader.next(); line.status != Line::Status::ended; line = reader.next()) {
        if (line.status == Line::Status::found) {
          EXPECT_TRUE(found.emplace(line.offset, line.text).second);
        }
        if (random() % 10 != 0) continue;
        const std::uint64_t position = reader.position();
        reader = LineReader(reading(text, &random), "'f'", share, shares);
        reader.seek(position);
      }
    }
    EXPECT_TRUE(found == expected);

    LineReader replays(reading(text), "'f'", 0, 1);
    for (int replay = 0; replay < 10; ++replay) {
      const auto& [offset, line] =
          *std::next(expected.begin(), static_cast<int>(random() % expected.size()));
      EXPECT_TRUE(replays.at(offset).text == line);
    }
  }
}

}  // namespace
}  // namespace gale::components
