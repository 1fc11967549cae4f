// Three topologies on four workers, to set the schedulers' placements beside the cost model.
//
//   bench-placement pipelines|funnel|branches SECONDS
//
// Each runs flat out, and prints the trees that were acked per second. None declares a hint.

#include <gale/gale.hpp>
#include <iostream>
#include <string>

namespace {

using gale::Output;
using gale::Tuple;

/// Emits a key and a record of 200 bytes.
class Records : public gale::Spout {
 public:
  explicit Records(int seconds) : seconds_(seconds) {}

 private:
  void open(gale::Context& context) override {
    context.after(std::chrono::seconds(seconds_), [this] { done_ = true; });
  }

  gale::Next next(gale::SpoutOutput& out) override {
    if (done_) return gale::Next::done();
    ++emitted_;
    out.emit(emitted_, emitted_, record_);
    return gale::Next::more();
  }

  void ack(gale::MessageId /*id*/) override { acked_in_time_ += done_ ? 0 : 1; }
  void close() override {
    std::cout << std::to_string(acked_in_time_ / seconds_) + "\n" << std::flush;
  }

  int seconds_;
  bool done_ = false;
  std::int64_t emitted_ = 0;
  std::int64_t acked_in_time_ = 0;
  std::string record_ = std::string(200, 'x');
};

/// Reads each record, and passes on one in `period`.
class Stage : public gale::Bolt {
 public:
  explicit Stage(std::size_t period) : period_(period) {}

  static void declare(gale::BoltBuilder& bolt) { bolt.emits("key", "record"); }

 private:
  void execute(const Tuple& in, Output& out) override {
    digest_ += std::hash<std::string_view>()(in.str(1));
    if (period_ != 0 && ++seen_ % period_ == 0) out.emit(in.integer(0), in.str(1));
  }

  std::size_t period_;  // 0: a sink
  std::size_t seen_ = 0;
  std::size_t digest_ = 0;
};

// Four chains that have nothing to do with each other.
void add_pipelines(gale::Topology& t, int seconds) {
  for (const std::string name : {"clicks", "logs", "orders", "views"}) {
    t.spout<Records>(name, seconds).emits("key", "record");
    t.bolt<Stage>(name + "-parse", 1).shuffle(name);
    t.bolt<Stage>(name + "-store", 0).fields(name + "-parse", {"key"});
  }
}

// The shape of the Yahoo advertising benchmark: wide and shuffled, filtered, then keyed.
void add_funnel(gale::Topology& t, int seconds) {
  t.spout<Records>("events", seconds).parallelism(4).emits("key", "record");
  t.bolt<Stage>("parse", 1).parallelism(4).shuffle("events");
  t.bolt<Stage>("filter", 3).parallelism(4).shuffle("parse");
  t.bolt<Stage>("join", 1).parallelism(2).shuffle("filter");
  t.bolt<Stage>("window", 0).parallelism(2).fields("join", {"key"});
}

// A heavy branch and a light one, of uneven widths.
void add_branches(gale::Topology& t, int seconds) {
  t.spout<Records>("source", seconds).parallelism(2).emits("key", "record");
  t.bolt<Stage>("enrich", 1).parallelism(2).shuffle("source");
  t.bolt<Stage>("index", 0).parallelism(3).shuffle("enrich");
  t.bolt<Stage>("sample", 20).parallelism(2).shuffle("source");
  t.bolt<Stage>("count", 10).parallelism(3).fields("sample", {"key"});
  t.bolt<Stage>("report", 0).global("count");
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const std::string shape = argv[1];
  gale::Topology t{shape};
  t.workers(4);
  if (shape == "pipelines") add_pipelines(t, std::stoi(argv[2]));
  if (shape == "funnel") add_funnel(t, std::stoi(argv[2]));
  if (shape == "branches") add_branches(t, std::stoi(argv[2]));
  return gale::run(t);
}
