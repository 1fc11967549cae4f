#include "engine/ledger.hpp"

#include <gmock/gmock.h>

#include "engine/drain_rounds.hpp"
#include "engine/pace.hpp"

namespace gale::engine {
namespace {

using testing::ElementsAre;

struct LedgerTest : testing::Test {
  LedgerTest() { ledger.grow(); }

  std::vector<std::string> endings() {
    Ledger::Endings taken;
    ledger.take_endings(taken);
    std::vector<std::string> all;
    all.reserve(taken.trees.size());
    for (const Ledger::Ended& tree : taken.trees) {
      all.push_back(std::to_string(tree.message) + " " +
                    (tree.failure == 0 ? "ack" : taken.failures[tree.failure - 1].detail));
    }
    return all;
  }

  RootLayout layout{5};
  Ledger ledger{layout, 3, ~std::uint64_t{0}};  // the last generation, so that the next one wraps
};

TEST_F(LedgerTest, ATreeEndsWhenEveryEdgeIsAckedInAnyOrder) {
  const std::uint64_t root = ledger.open(0b001, 7, 0);
  EXPECT_EQ(layout.ledger_of(root), 3);
  ledger.ack(root, 0b100);  // a child, ahead of its parent
  ledger.ack(root, 0b001 ^ 0b010 ^ 0b100);
  EXPECT_THAT(endings(), ElementsAre());
  ledger.ack(root, 0b010);
  EXPECT_THAT(endings(), ElementsAre("7 ack"));
  EXPECT_EQ(ledger.open_trees(), 0);
}

TEST_F(LedgerTest, WhatComesLateTouchesNeitherItsTreeNorTheSlotsNextOne) {
  const std::uint64_t old_root = ledger.open(1, 7, 0);
  ledger.fail(old_root, {.detail = "first"});
  ledger.fail(old_root, {.detail = "second"});
  const std::uint64_t new_root = ledger.open(1, 8, 0);
  ASSERT_EQ(RootLayout::slot_of(new_root), RootLayout::slot_of(old_root));
  EXPECT_NE(layout.generation_of(new_root), 0);
  ledger.ack(old_root, 1);
  ledger.ack(new_root + 1, 0);        // a vacant slot
  ledger.ack(new_root + 100'000, 0);  // no slot
  EXPECT_THAT(endings(), ElementsAre("7 first"));
}

TEST_F(LedgerTest, AnAckFromAFormerLifeCompletesNothing) {
  Ledger former(layout, 3, std::uint64_t{1} << 50);
  former.grow();
  ledger.open(1, 7, 0);
  ledger.ack(former.open(1, 7, 0), 1);
  EXPECT_THAT(endings(), ElementsAre());
}

TEST_F(LedgerTest, ALossFailsEachOpenTreeOnce) {
  ledger.open(1, 7, 0);
  ledger.ack(ledger.open(1, 8, 0), 1);
  ledger.open(1, 9, 0);
  ledger.fail_all({.detail = "lost"});
  ledger.fail_all({.detail = "again"});
  EXPECT_THAT(endings(), ElementsAre("8 ack", "7 lost", "9 lost"));
}

TEST(DrainRounds, ALaterMarkerStandsForALostOneAndALoopedTupleSpoilsTheRound) {
  DrainRounds rounds;
  for (const bool is_back_edge : {false, false, true}) rounds.add_lane(is_back_edge);
  rounds.on_marker(0, {.round = 1});
  EXPECT_FALSE(rounds.marker_to_pass());
  rounds.on_marker(1, {.round = 2});
  EXPECT_EQ(rounds.marker_to_pass().value_or(Marker()).round, 1);

  rounds.on_passed({.round = 1}, true);
  rounds.on_looped_tuple();
  EXPECT_FALSE(rounds.take_completed());
  rounds.on_marker(2, {.round = 1});
  EXPECT_THAT(rounds.take_completed(), testing::Optional(testing::FieldsAre(1, false)));
}

TEST(Pace, TurnsTimeIntoCounts) {
  Pace pace;
  for (int i = 0; i < 100; ++i) pace.record(1000, 40'000, 100us);
  EXPECT_EQ(pace.batch(), 1000);
  EXPECT_NEAR(static_cast<double>(pace.bytes_in(1ms)), 400'000, 100);
  for (int i = 0; i < 20; ++i) pace.record(1, 40, 100ms);
  EXPECT_EQ(pace.batch(), 1);
  EXPECT_NEAR(static_cast<double>(pace.bytes_in(1s)), 400, 40);
}

}  // namespace
}  // namespace gale::engine
