#include <gtest/gtest.h>

#include "engine/executor.hpp"
#include "model/validation.hpp"
#include "support/components.hpp"

namespace gale::engine {
namespace {

// Each of two workers has a spout and a bolt. The test plays both spouts, and turns the first bolt.
TEST(Spill, ATaskThatItsNeighbourOverflowsTakesOnlyATrickleFromAfar) {
  Topology topology("t");
  topology.spout<test::ScriptedSpout>("a", test::SpoutScript()).parallelism(2).emits();
  test::add_bolt(topology, "b").parallelism(2).shuffle("a");
  TimePoint now(1h);
  Host host({.blueprint = &topology.blueprint(),
             .topology = model::resolve(topology.blueprint().spec, {}),
             .placement = {{0, 1, 0, 1}, {"host", "host"}},
             .clock = [&] { return now; }});
  const auto bolt = Executor::make(host, 2);
  bolt->open();
  Lane& near = *host.fabric().executor(2).inputs.at(0).lane;
  Lane& far = *host.fabric().executor(2).inputs.at(1).lane;
  const auto credit_after_filling = [&](Lane& lane) {
    while (lane.credit() > 0) lane.write(detail::bytes_of(Header{sizeof(Header)}));
    while (bolt->turn() <= now) {
    }
    return lane.credit();
  };

  for (int warm_up = 0; warm_up < 5; ++warm_up) credit_after_filling(far);
  EXPECT_GT(credit_after_filling(far), 10'000);

  near.note_overflow();
  EXPECT_GT(credit_after_filling(near), 10'000);
  EXPECT_LE(credit_after_filling(far), 64);
  EXPECT_GT(credit_after_filling(far), 0) << "or it would never learn that it is welcome again";

  now += 1s;
  EXPECT_GT(credit_after_filling(far), 10'000);
  bolt->close();
}

}  // namespace
}  // namespace gale::engine
