#include "model/json.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "support/expect.hpp"
#include "support/specs.hpp"

namespace gale::model {
namespace {

using testing::HasSubstr;

TEST(Json, OrdersSurviveTheTrip) {
  const Orders orders{{.open = true, .round = 7, .finished_bolts = 2},
                      {{{"a", 6700}, {"127.0.0.1", 4000, 3}}},
                      {{5, {{"1/2", 1LL << 40}}}}};
  EXPECT_EQ(std::get<Orders>(from_json<ToWorker>(to_json(ToWorker(orders)))), orders);
}

TEST(Json, ArgumentsThatAreNotUtf8SurviveTheTrip) {
  const Submission sent{
      test::colours(2), {}, {"word-count", "caf\xe9.txt"}, {{"caf\xe9.txt", {"/caf\xe9.txt"}}}};
  const auto received = from_json<Submission>(to_json(sent));
  EXPECT_EQ(received.command, sent.command);
  EXPECT_EQ(received.files, sent.files);
  EXPECT_EQ(difference(sent.topology, received.topology), "");
}

TEST(Json, AGaugeThatIsNoNumberBreaksNoReport) {
  const WorkerStats stats{.executors = {{.tasks = {{.gauges = {{"ratio", std::nan("")}}}}}}};
  const auto received = std::get<WorkerStats>(from_json<FromWorker>(to_json(FromWorker(stats))));
  EXPECT_TRUE(std::isnan(received.executors[0].tasks[0].gauges.at("ratio")));
}

TEST(Json, RefusesWhatItCannotRead) {
  const auto error_for = [](const std::string& text) {
    return test::error_of([&] { from_json<ToWorker>(text); });
  };
  EXPECT_THAT(error_for("{"), HasSubstr("malformed control message"));
  EXPECT_THAT(error_for(R"({"protocol":1,"orders":{}})"), HasSubstr("'directive' not found"));
  EXPECT_THAT(error_for(R"({"protocol":1})"), HasSubstr("no known kind"));
  EXPECT_THAT(error_for(R"({"protocol":99})"), HasSubstr("speaks protocol 99"));
  EXPECT_THAT(error_for(std::string(100'000, '[') + std::string(100'000, ']')),
              HasSubstr("nested more than 100 deep"));
}

TEST(Json, AnArgumentIsJsonOrElseAString) {
  EXPECT_EQ(value_from_argument("3"), Value(3));
  EXPECT_EQ(value_from_argument("[true, 0.5]"), Value(List{true, 0.5}));
  EXPECT_EQ(value_from_argument("three"), Value("three"));
  EXPECT_EQ(value_from_argument(""), Value(""));
}

TEST(Json, ADifferenceIsNamedButShowsNoSetting) {
  const TopologySpec submitted = test::colours(2);
  TopologySpec other = submitted;
  other.components[1].parallelism = 3;
  EXPECT_EQ(difference(submitted, other), "/components/green/parallelism is 3, not 2");
  EXPECT_EQ(difference(submitted, test::colours(77)), "/config/topology.workers has another value");
}

}  // namespace
}  // namespace gale::model
