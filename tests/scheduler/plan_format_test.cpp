#include "scheduler/plan_format.hpp"

#include <gmock/gmock.h>

#include "scheduler/clusters.hpp"
#include "support/expect.hpp"

namespace gale::scheduler {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kSnapshot = R"({
  "supervisors": [{"id": "a", "ports": [6700, 6701]}],
  "topologies": [{
    "id": "t", "workers": 2, "config": {"topology.max.task.parallelism": 8},
    "components": [{"id": "src", "kind": "spout", "executors": 12}, {"id": "apply", "executors": 4, "tasks": 2},
                   {"id": "Zip", "kind": "bolt", "executors": 3, "tasks": 10}],
    "edges": [{"from": "src", "to": "Zip", "grouping": "shuffle", "rate": 5}],
    "assignment": [{"supervisor": "a", "port": 9, "executors": [[1, 3]]},
                   {"supervisor": "gone", "port": 6700, "executors": [[9, 9]]}]}]})";

std::string with(std::string_view old_text, std::string_view new_text) {
  std::string text(kSnapshot);
  return text.replace(text.find(old_text), old_text.size(), new_text);
}

TEST(PlanFormat, DerivesExecutorsAndDropsTheDead) {
  for (const std::string& text : {std::string(kSnapshot), "\xef\xbb\xbf" + with("\n", "\r\n"),
                                  with("\"workers\": 2", R"("workers": 2.0, "later": 1)")}) {
    const Topology topology = read_snapshot(text).topologies.at("t");
    EXPECT_THAT(topology.components[0].executors,
                ElementsAre(Executor{1, 3}, Executor{4, 6}, Executor{7, 8}));
    EXPECT_THAT(topology.components[1].executors, ElementsAre(Executor{9, 9}, Executor{10, 10}));
    EXPECT_EQ(topology.components[2].executors.size(), 8);
    EXPECT_EQ(show(topology.assignment), "a:9 {1-3}");
  }
}

TEST(PlanFormat, AnErrorNamesTheField) {
  struct Case {
    const char* old_text;
    const char* new_text;
    const char* error;
  };
  const std::vector<Case> cases = {
      {"6701]", "6701", "parse error at line 2, column 51"},
      {"6701", "\"x\"", "supervisors[0].ports[1] must be an integer from 0 to 65535, not \"x\""},
      {"6701", "6700", "supervisors[0].ports has 6700 twice"},
      {R"("id": "a", )", "", "supervisors[0].id is missing"},
      {"\"workers\"", "\"worker\"", "topologies[0].worker is no field; did you mean 'workers'?"},
      {"\"workers\": 2", "\"workers\": 0", "topologies[0].workers must be an integer from 1"},
      {"\"apply\"", "\"src\"", "topologies[0].components[1].id repeats 'src'"},
      {"\"spout\"", "\"sprout\"", "components[0].kind cannot be 'sprout'; did you mean 'spout'?"},
      {"\"executors\": 4", "\"executors\": 0", "components[1] has tasks but no executors"},
      {"\"executors\": 12", "\"executors\": 2000000000",
       "components[0].executors must be an integer from 0 to 1000000"},
      {"\"executors\": 12", "\"executor_list\": [[3, 5]]",
       "topologies[0].components has task 3 in two executors"},
      {R"("to": "Zip")", R"("to": "zip")",
       "edges[0].to names 'zip', which is no component; did you mean 'Zip'?"},
      {"\"shuffle\"", "\"local_or_shuffle\"", "did you mean 'local-or-shuffle'?"},
      {"\"rate\": 5", "\"rate\": -5", "edges[0].rate must be a number from 0"},
      {"[[1, 3]]", "[[1, 2]]",
       "assignment[0].executors[0] is 1-2, which is no executor of this topology"},
      {"[[9, 9]]", "[[1, 3]]", "assignment[1].executors[0] repeats executor 1-3"},
      {"topology.max.task.parallelism\": 8",
       R"(topology.max.task.parallelism": 8, "topology.priority": "high")",
       "the config of 't': topology.priority must be an integer"},
  };
  for (const Case& mistake : cases) {
    EXPECT_THAT(test::error_of([&] { read_snapshot(with(mistake.old_text, mistake.new_text)); }),
                HasSubstr(mistake.error));
  }
  EXPECT_EQ(test::error_of([] { read_snapshot("[]"); }), "the top level must be an object, not []");
}

TEST(PlanFormat, AnAnswerIsChecked) {
  const Snapshot snapshot{supervisors({{"a", 2}}),
                          {{"t", chain(2, {{"c", 2}})}, {"u", chain(1, {{"c", 1}})}}};
  const auto verdict = [&](const std::string& of_t,
                           const std::string& rest = R"(,{"id": "u", "assignment": []})") {
    std::string status;
    const std::string error = test::error_of([&] {
      const std::string answer =
          R"({"topologies": [{"id": "t", "assignment": [)" + of_t + "]}" + rest + "]}";
      status = name_of(checked(snapshot, read_decisions(answer)).at("t").status);
    });
    return status.empty() ? error : status;
  };
  const auto worker = [](int port, const char* executors) {
    return fmt::format(R"({{"supervisor": "a", "port": {}, "executors": [{}]}})", port, executors);
  };
  EXPECT_EQ(verdict(worker(6700, "[2,2]") + "," + worker(6701, "[1,1]")), "scheduled");
  EXPECT_EQ(verdict(worker(6700, "[2,2],[1,1]")), "partial");
  EXPECT_EQ(verdict(worker(6700, "[1,1]")), "unscheduled");
  EXPECT_EQ(verdict(worker(1, "[1,1]")), "slot a:1 does not exist or is blacklisted");
  EXPECT_EQ(verdict(worker(6700, "")), "slot a:6700 has no executor");
  EXPECT_EQ(verdict(worker(6700, "[1,1],[1,1]")), "executor 1 of 't' is unknown or placed twice");
  EXPECT_EQ(verdict("", ""), "topology 'u' is left out");
  EXPECT_EQ(verdict(worker(6700, "[1,1]"),
                    R"(,{"id": "u", "assignment": [)" + worker(6700, "[1,1]") + "]}"),
            "slot a:6700 has two topologies");
}

}  // namespace
}  // namespace gale::scheduler
