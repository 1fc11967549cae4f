#include <gmock/gmock.h>

#include <gale/testing.hpp>
#include <random>

#include "support/components.hpp"
#include "support/expect.hpp"

namespace gale {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Tester = testing::BoltTester<test::ScriptedBolt>;

/// The error of `execute` on the tuple ("ann", 3).
std::string error_in(const std::function<void(const Tuple&, Output&)>& execute) {
  Tester tester(
      {.input = {"name", "age"},
       .output = {"word", {"count", Type::integer}},
       .streams = {{"errors", {}}}},
      test::BoltScript{[&](const Tuple& in, Output& out, Context&) { execute(in, out); }});
  return tester.failure(tester.execute("ann", 3)).value_or(Failure{.detail = "no error"}).detail;
}

Value random_value(std::mt19937_64& random, int depth) {
  const auto text = [&] { return std::string(random() % 40, static_cast<char>(random())); };
  switch (random() % (depth < 3 ? 8 : 6)) {
    case 0: return {};
    case 1: return random() % 2 == 0;
    case 2: return static_cast<std::int64_t>(random());
    case 3: return static_cast<double>(random()) / 7;
    case 4: return text();
    case 5: return Bytes{text()};
    case 6: {
      List list(random() % 5);
      for (Value& item : list) item = random_value(random, depth + 1);
      return list;
    }
    default: {
      Map map;
      for (auto entries = random() % 5; entries > 0; --entries)
        map[text()] = random_value(random, depth + 1);
      return map;
    }
  }
}

std::uint64_t hash_of(const Value& value) {
  return detail::hash_key(detail::to_cell(detail::pack(value)));
}

TEST(Values, RandomOnesPassThroughABoltUnchanged) {
  Tester tester({.input = {"a", "b", "c"}, .output = {"a", "b", "c"}},
                test::BoltScript{[](const Tuple& in, Output& out, Context&) {
                  out.emit(in);
                  out.emit(in[0], in["b"].copy(), in[2]);
                  out.emit(Spread{in.copy()});
                }});
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937_64 random(seed);
    const List values = {random_value(random, 0), random_value(random, 0), random_value(random, 0)};
    tester.execute_from("input", values);
    ASSERT_THAT(tester.take_values(), ElementsAre(values, values, values)) << "seed " << seed;
  }
}

TEST(Values, EmitTakesPlainCppTypes) {
  Tester tester({.output = {"1", "2", "3", "4", "5", "6", "7", "8"}},
                test::BoltScript{[](const Tuple&, Output& out, Context&) {
                  out.emit(nullptr, true, 7U, 0.5F, "text", std::string("more"),
                           ValueView::of_bytes("raw"), Map{{"k", List{1}}});
                }});
  tester.execute();
  EXPECT_THAT(tester.take_values(), ElementsAre(List{nullptr, true, 7, 0.5, "text", "more",
                                                     Bytes{"raw"}, Map{{"k", List{1}}}}));
}

TEST(Values, NestedOnesAreReadInPlace) {
  const detail::Packed packed = detail::pack(Map{{"b", List{1, "x"}}, {"a", 2.5}});
  const ValueView map(detail::to_cell(packed));
  EXPECT_EQ(map.key_at(0), "a");
  EXPECT_EQ(map.at(0).real(), 2.5);
  EXPECT_EQ(map.find("b").value_or(map).at(1).str(), "x");
  EXPECT_FALSE(map.find("aa"));
  EXPECT_EQ(test::error_of([&] { map.at(2); }), "a map of 2 items has none at position 2");
}

TEST(Values, AMistakeNamesComponentStreamAndField) {
  struct Case {
    std::function<void(const Tuple&, Output&)> execute;
    const char* error;
  };
  const std::vector<Case> cases = {
      {[](const Tuple& in, Output& out) { out.emit(in.real("age"), in.integer(1)); }, "no error"},
      {[](const Tuple& in, Output&) { in.integer("name"); },
       "field 'name' of stream 'default' of 'input' is of type string, but was read as integer"},
      {[](const Tuple& in, Output&) { in.str("nmae"); },
       "stream 'default' of 'input' has no field 'nmae'; did you mean 'name'?"},
      {[](const Tuple& in, Output&) { in.str(-1); }, "has no field at position -1"},
      {[](const Tuple&, Output& out) { out.emit("a"); },
       "an emit on stream 'default' of 'tested' has 1 values, but the stream's fields are (word, "
       "count)"},
      {[](const Tuple&, Output& out) { out.emit("a", "b"); },
       "has a value of type string for field 'count', which is declared integer"},
      {[](const Tuple&, Output& out) { out.stream("error").emit(); },
       "'tested' declares no stream 'error'; did you mean 'errors'?"},
      {[](const Tuple&, Output& out) { out.emit("a", ~std::uint64_t{0}); },
       "does not fit a signed 64-bit integer"},
      {[](const Tuple&, Output& out) {
         Value deep;
         for (int depth = 0; depth < 200; ++depth) deep = List(1, deep);
         out.emit(deep, 1);
       },
       "nested over 100 deep"},
  };
  for (const auto& [execute, error] : cases) EXPECT_THAT(error_in(execute), HasSubstr(error));
}

TEST(KeyHash, EqualKeysHashAlikeWhateverTheirType) {
  EXPECT_EQ(hash_of(3), hash_of(3.0));
  EXPECT_EQ(hash_of(0), hash_of(-0.0));
  EXPECT_EQ(hash_of("key"), hash_of(Bytes{"key"}));
  EXPECT_EQ(hash_of(Map{{"k", List{1, 2}}}), hash_of(Map{{"k", List{1.0, 2.0}}}));
  EXPECT_NE(hash_of(3), hash_of(3.5));
  EXPECT_NE(hash_of(List{1, 2}), hash_of(List{2, 1}));
}

TEST(KeyHash, NeverChanges) {
  EXPECT_EQ(hash_of("word"), 0x70824f8fa6c271ce);
  EXPECT_EQ(hash_of(42), 0xe575fdaf82ecfeb8);
}

TEST(Histogram, QuantilesAreWithinASixteenth) {
  Histogram histogram;
  EXPECT_EQ(histogram.quantile(0.5), 0);
  for (std::uint64_t sample = 1; sample <= 100'000; ++sample) histogram.record(sample);
  EXPECT_EQ(histogram.count(), 100'000);
  EXPECT_EQ(histogram.quantile(0.0001), 10);
  EXPECT_THAT(histogram.quantile(0.5),
              ::testing::AllOf(::testing::Ge(50'000), ::testing::Le(53'125)));
  histogram.record(~std::uint64_t{0});
  EXPECT_EQ(histogram.quantile(1), ~std::uint64_t{0});
}

}  // namespace
}  // namespace gale
