#pragma once

#include "model/validation.hpp"

namespace gale::test {

inline model::Component spout_spec(std::string id, int parallelism = 1) {
  return {.id = std::move(id),
          .kind = model::ComponentKind::spout,
          .parallelism = parallelism,
          .streams = {{"default", {"n"}}}};
}

inline model::Component bolt_spec(std::string id, const std::vector<std::string>& sources,
                                  int parallelism = 1) {
  model::Component bolt{
      .id = std::move(id), .parallelism = parallelism, .streams = {{"default", {"n"}}}};
  for (const std::string& source : sources) bolt.inputs.push_back({source, "default"});
  return bolt;
}

/// Blue (2) feeds green (2 executors, 4 tasks), which feeds yellow (6).
inline model::TopologySpec colours(int workers) {
  model::Component green = bolt_spec("green", {"blue"}, 2);
  green.config.set("topology.tasks", 4);
  return model::resolve(
      {"colours", {}, {bolt_spec("yellow", {"green"}, 6), green, spout_spec("blue", 2)}},
      Config().set("topology.workers", workers));
}

}  // namespace gale::test
