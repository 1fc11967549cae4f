#include "model/tasks.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "model/graph.hpp"
#include "support/specs.hpp"

namespace gale::model {
namespace {

using test::bolt_spec;
using test::spout_spec;
using testing::ElementsAre;

std::string executors_of(const TopologySpec& topology) {
  std::string text;
  const TaskTable tasks(topology);
  for (const Executor executor : tasks.executors()) text += to_string(executor) + " ";
  return text;
}

TEST(Tasks, DivideGivesTheLargerPartsFirst) {
  EXPECT_THAT(divide(10, 4), ElementsAre(3, 3, 2, 2));
  EXPECT_THAT(divide(2, 4), ElementsAre(1, 1, 0, 0));
}

TEST(Tasks, IdsFollowTheComponentsIdsNotTheirDeclaration) {
  const TopologySpec topology = test::colours(2);
  EXPECT_EQ(executors_of(topology), "1 2 3-4 5-6 7 8 9 10 11 12 ");
  const TaskTable tasks(topology);
  EXPECT_EQ(topology.components[tasks.component_of(6)].id, "green");
  EXPECT_EQ(topology.components[tasks.component_of(7)].id, "yellow");
  EXPECT_EQ(tasks.executor_of(4), 2);
}

TEST(Tasks, CountsAreCappedAndExecutorsNeverOutnumberTasks) {
  Component zip = bolt_spec("Zip", {"src"}, 3);
  zip.config.set("topology.tasks", 10);
  Component apply = bolt_spec("apply", {"src"}, 4);
  apply.config.set("topology.tasks", 2);
  const TopologySpec topology = resolve({"t", {}, {spout_spec("src", 12), apply, zip}},
                                        Config().set("topology.max.task.parallelism", 8));
  EXPECT_EQ(executors_of(topology), "1-3 4-6 7-8 9 10 11 12 13 14 15 16 17 18 ");
}

TEST(Tasks, AComponentsSettingBeatsTheTopologys) {
  Component bolt = bolt_spec("b", {"a"});
  bolt.config.set("topology.tasks", 2);
  EXPECT_EQ(
      executors_of(resolve({"t", {}, {spout_spec("a"), bolt}}, Config().set("topology.tasks", 3))),
      "1-3 4-5 ");
}

TEST(Graph, FindsLoopsAndTheirBackEdges) {
  // s > c > a > c, a > b > b
  const TopologySpec topology = resolve({"t",
                                         {},
                                         {bolt_spec("a", {"c"}), bolt_spec("b", {"a", "b"}),
                                          bolt_spec("c", {"s", "a"}), spout_spec("s")}},
                                        {});
  const Graph graph(topology);
  EXPECT_THAT(graph.order(), ElementsAre(3, 2, 0, 1));
  EXPECT_TRUE(graph.is_back_edge(0, 2));
  EXPECT_TRUE(graph.is_back_edge(1, 1));
  EXPECT_FALSE(graph.is_back_edge(2, 0));
  EXPECT_EQ(graph.loop_of(2), 0);
  EXPECT_EQ(graph.loop_of(1), 1);
  EXPECT_EQ(graph.loop_of(3), std::nullopt);
}

}  // namespace
}  // namespace gale::model
