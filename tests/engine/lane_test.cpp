#include "engine/lane.hpp"

#include <gtest/gtest.h>

#include <random>
#include <thread>

#include "engine/bell.hpp"
#include "gale/detail/record.hpp"

namespace gale::engine {
namespace {

struct LaneTest : testing::Test {
  ChunkPool pool;
  Bell reader;
  Bell writer;
  Lane lane{{&pool, 1024, &reader, &writer, 100}};
};

TEST_F(LaneTest, AnyCreditAdmitsOneRecordOfAnySize) {
  lane.write(std::string(99, 'a'));
  EXPECT_EQ(lane.credit(), 1);
  EXPECT_EQ(lane.try_reserve(8), nullptr);
  lane.write(std::string(100'000, 'b'));
  EXPECT_LT(lane.credit(), 0);
  EXPECT_EQ(lane.peek(), std::string(99, 'a'));
  lane.consume(99);
  EXPECT_EQ(lane.peek().size(), 100'000);
}

TEST_F(LaneTest, OnlyAWriterThatAskedIsRungAndOnlyForRealGains) {
  lane.write(std::string(100, 'a'));
  lane.ask_for_credit();
  lane.peek();
  lane.consume(40);
  lane.keep_window(100);
  EXPECT_TRUE(writer.doze());
  writer.rise();
  lane.consume(20);
  lane.keep_window(100);
  EXPECT_FALSE(writer.doze());
  EXPECT_EQ(lane.credit(), 60);
}

// Neither side ever wakes by itself while cold, so a lost ring hangs this test.
TEST_F(LaneTest, BurstsOfAnySizeArriveWholeAndInOrderWithinTheWindow) {
  constexpr std::uint32_t kRecords = 200'000;
  constexpr std::int64_t kWindow = 4096;
  const std::jthread writing([&] {
    std::mt19937 random(1);
    for (std::uint32_t number = 0; number < kRecords; ++number) {
      for (lane.ask_for_credit(); lane.credit() <= 0; lane.ask_for_credit()) {
        lane.ring_reader();
        writer.sleep(kNever);
      }
      const auto size =
          static_cast<std::uint32_t>(random() % 5000 == 0 ? 40'000 : 8 + (random() % 60));
      char* const at = lane.reserve(size);
      detail::store(at, size);
      detail::store(at + size - 4, number);
      lane.commit(at + size);
      // Pauses on either side of the turn from hot to cold.
      if (number % 2000 == 0) std::this_thread::sleep_for(1us * (random() % 2000));
    }
  });

  for (std::uint32_t expected = 0; expected < kRecords;) {
    const std::uint32_t before = expected;
    for (std::string_view records; !(records = lane.peek()).empty(); ++expected) {
      const auto size = detail::load<std::uint32_t>(records.data());
      if (size > records.size() || detail::load<std::uint32_t>(&records[size - 4]) != expected) {
        ADD_FAILURE() << "record " << expected << " is wrong";
      }
      lane.consume(size);
    }
    lane.keep_window(kWindow);
    EXPECT_LE(lane.granted() - lane.consumed(), kWindow);
    reader.note_records(expected - before, steady_now());
    if (expected < kRecords) reader.sleep(reader.wake_time(kNever, steady_now(), 100us));
  }
}

}  // namespace
}  // namespace gale::engine
