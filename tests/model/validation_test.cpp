#include <gmock/gmock.h>

#include "model/blueprint.hpp"
#include "model/settings.hpp"
#include "support/components.hpp"
#include "support/expect.hpp"

namespace gale {
namespace {

using test::add_bolt;
using testing::HasSubstr;

SpoutBuilder add_spout(Topology& t, const std::string& id) {
  return t.spout<test::ScriptedSpout>(id, test::SpoutScript());
}

std::string mistakes_after(const std::function<void(Topology&)>& change) {
  Topology t("t");
  add_spout(t, "lines")
      .emits(Field("line", Type::string), Field("size", Type::integer))
      .stream("errors", {});
  change(t);
  return test::error_of([&] { t.validate(); });
}

TEST(Validation, NamesEachMistakeAndItsPlace) {
  struct Case {
    std::function<void(Topology&)> change;
    const char* message;
  };
  const std::vector<Case> cases = {
      {[](Topology& t) { add_bolt(t, "b").shuffle("lines").expects({"size", Type::real}); },
       "no error"},
      {[](Topology& t) { add_bolt(t, "b").shuffle("line"); },
       "topology 't': bolt 'b': it subscribes to 'line', which is no component; did you mean "
       "'lines'?"},
      {[](Topology& t) { add_bolt(t, "b").shuffle({"lines", "error"}); },
       "stream 'error', which 'lines' does not declare; did you mean 'errors'?"},
      {[](Topology& t) { add_bolt(t, "b").shuffle("b"); }, "declare its fields with emits()"},
      {[](Topology& t) { add_bolt(t, "b").fields("lines", {"word"}); },
       "groups by field 'word', which stream 'default' of 'lines' lacks; there are: line, size"},
      {[](Topology& t) { add_bolt(t, "b").fields({"lines", "errors"}, {"line"}); },
       "which stream 'errors' of 'lines' lacks"},
      {[](Topology& t) { add_bolt(t, "b").fields("lines", {}); }, "say global()"},
      {[](Topology& t) { add_bolt(t, "b").partial_key({"lines", "errors"}); }, "needs a key"},
      {[](Topology& t) { add_bolt(t, "b").shuffle("lines").expects({"line", Type::integer}); },
       "expects field 'line' to be of type integer, but stream 'default' of 'lines' declares "
       "string"},
      {[](Topology& t) { add_bolt(t, "b").shuffle("lines").all("lines"); }, "subscribes twice"},
      {[](Topology& t) { add_bolt(t, "b"); }, "bolt 'b': it has no input"},
      {[](Topology& t) { add_bolt(t, "b").emits("n").shuffle("b"); }, "no spout feeds bolt 'b'"},
      {[](Topology& t) { add_spout(t, "lines"); }, "another component has the same id"},
      {[](Topology& t) { add_spout(t, "__acker"); }, "starts with '__'"},
      {[](Topology& t) { add_spout(t, "a\nb"); }, "contains a control character"},
      {[](Topology& t) { add_spout(t, "s").emits("a", "a"); }, "two fields named 'a'"},
      {[](Topology& t) { add_spout(t, "s").parallelism(0); },
       "parallelism must be at least 1, not 0"},
      {[](Topology& t) { add_spout(t, "s").tasks(-1); },
       "spout 's': the setting 'topology.tasks' must be from 1"},
      {[](Topology& t) { add_spout(t, "s").load(-1); }, "its load"},
      {[](Topology& t) { add_spout(t, "s").parallelism(2'000'000'000); },
       "tasks; the limit is 32768"},
      {[](Topology& t) { add_spout(t, "s").parallelism(10'000); },
       "10001 executors; the limit is 10000"},
      {[](Topology& t) { add_spout(t, "s").set("topology.workers", 2); },
       "is for the whole topology"},
      {[](Topology& t) { t.set("topology.workers", "two"); },
       "must be of type integer, not string"},
      {[](Topology& t) { t.set("topology.worker", 2); }, "did you mean 'topology.workers'?"},
      {[](Topology& t) { t.set("topology.worker.childopts", "-Xmx1g").set("mine", 1); },
       "no error"},
      {[](Topology& t) {
         add_bolt(t, "a").direct("lines");
         add_bolt(t, "b").shuffle("lines");
       },
       "has both direct and other subscribers"},
      {[](Topology& t) {
         add_spout(t, "s").parallelism(2000).emits("n");
         add_bolt(t, "b").parallelism(2000).shuffle("s");
       },
       "pairs of executors; the limit is"},
  };
  for (const auto& [change, message] : cases)
    EXPECT_THAT(mistakes_after(change), HasSubstr(message));
}

TEST(Validation, ListsAllMistakesAtOnce) {
  Topology t("a.b");
  add_bolt(t, "b").parallelism(0);
  EXPECT_THAT(test::error_of([&] { t.validate(); }),
              testing::AllOf(HasSubstr("may not contain"), HasSubstr("no spout"),
                             HasSubstr("parallelism"), HasSubstr("no input")));
}

TEST(Topology, SeesWhichBoltsHaveAFinish) {
  class Hidden : public Bolt {
    void execute(const Tuple& /*in*/, Output& /*out*/) override {}
    void finish(Output& /*out*/) override {}
  };
  struct Heir : Hidden {};
  Topology t("t");
  t.bolt<Hidden>("hidden");
  t.bolt<Heir>("heir");
  add_bolt(t, "plain");
  const auto has_finish = [](bool has) {
    return testing::Field(&model::Component::has_finish, has);
  };
  EXPECT_THAT(t.blueprint().spec.components,
              testing::ElementsAre(has_finish(true), has_finish(true), has_finish(false)));
}

TEST(Config, ReadsTypedValuesAndNamesTheKeyOtherwise) {
  const Config config(Map{{"n", 300}, {"text", "secret"}, {"nothing", nullptr}});
  EXPECT_EQ(config.get<int>("n"), 300);
  EXPECT_EQ(config.get<double>("n"), 300.0);
  EXPECT_EQ(config.get("nothing", 7), 7);
  EXPECT_EQ(test::error_of([&] { config.get<int>("text"); }),
            "the setting 'text' must be of type integer, not string");
  EXPECT_EQ(test::error_of([&] { config.get<std::uint8_t>("n"); }),
            "the setting 'n' is out of range: 300");
  EXPECT_EQ(test::error_of([&] { config.get<bool>("other"); }), "the setting 'other' is missing");
}

TEST(Settings, TakeStormsKeys) {
  const model::Settings settings = model::settings_of(
      Config(Map{{"topology.message.timeout.secs", 0.25}, {"topology.acker.executors", 0}}));
  EXPECT_EQ(settings.message_timeout, std::chrono::milliseconds(250));
  EXPECT_FALSE(settings.tracking());
  EXPECT_TRUE(model::settings_of({}).tracking());
}

}  // namespace
}  // namespace gale
