// Topologies for the tests that need real processes: `scenarios NAME [ARGUMENT]`. Components are
// named so that on two workers the first and third share one.

#include <unistd.h>

#include <csignal>
#include <deque>
#include <filesystem>
#include <gale/gale.hpp>
#include <iostream>
#include <thread>

namespace {

using namespace std::chrono_literals;
using gale::Next;
using gale::Output;
using gale::Tuple;

/// Prints at once, for a test that is watching.
void say(const std::string& line) { std::cout << line + "\n" << std::flush; }

/// Passes lines on. Some of them are commands.
class Obey : public gale::Bolt {
  void execute(const Tuple& in, Output& out) override {
    const std::string_view line = in.str(0);
    if (line == "crash") static_cast<void>(::raise(SIGKILL));
    if (line == "throw") throw gale::Error("told to\nthrow");
    if (line == "hang") {
      say("hanging");
      std::this_thread::sleep_for(1h);
    }
    out.emit(in);
  }
};

class Discard : public gale::Bolt {
  void execute(const Tuple& /*in*/, Output& /*out*/) override {}
};

/// Emits without end or, with no ids, and says how far it has come whenever it can.
class Flood : public gale::Spout {
 public:
  explicit Flood(bool tracked) : tracked_(tracked) {}

 private:
  void open(gale::Context& context) override {
    context.every(5ms, [this, &context] {
      say(std::to_string(context.task_index()) + " " +
          std::to_string(tracked_ ? acked_ : emitted_));
    });
  }
  Next next(gale::SpoutOutput& out) override {
    ++emitted_;
    tracked_ ? out.emit(emitted_, emitted_) : out.emit_untracked(emitted_);
    return Next::more();
  }
  void ack(gale::MessageId /*id*/) override { ++acked_; }

  bool tracked_;
  std::uint64_t emitted_ = 0;
  std::uint64_t acked_ = 0;
};

/// Slow for as long as a file exists.
class Moody : public gale::Bolt {
 public:
  explicit Moody(std::string flag) : flag_(std::move(flag)) {}

 private:
  void open(gale::Context& context) override {
    context.every(1ms, [this] {
      const bool was_slow = std::exchange(slow_, std::filesystem::exists(flag_));
      if (slow_ != was_slow) std::cerr << (slow_ ? "mood: slow\n" : "mood: fast\n");
    });
  }
  void execute(const Tuple& /*in*/, Output& /*out*/) override {
    if (slow_) std::this_thread::sleep_for(100us);
  }

  std::string flag_;
  bool slow_ = false;
};

constexpr std::size_t kManyTuples = 10'000'000;

/// Checks that each tuple gets one `fail`, for the reason that `Neglect` gives it.
class Audit : public gale::Spout {
  Next next(gale::SpoutOutput& out) override {
    if (emitted_ == kManyTuples) return Next::done();
    out.emit(emitted_, emitted_);
    most_open_ = std::max(most_open_, ++emitted_ - failures_);
    return Next::more();
  }
  void ack(gale::MessageId /*id*/) override { throw gale::Error("a tuple was acked"); }
  void fail(gale::MessageId id, const gale::Failure& why) override {
    // A busy machine may also time out a tuple in the `execute` that is about to fail it.
    const bool as_expected = why.cause == gale::Failure::Cause::timed_out ||
                             (why.cause == gale::Failure::Cause::failed && id % 2 == 0);
    if (failed_[id] || !as_expected) throw gale::Error("a wrong fail: " + to_string(why));
    failed_[id] = true;
    ++failures_;
    timeouts_ += why.cause == gale::Failure::Cause::timed_out ? 1 : 0;
  }
  void close() override {
    say(std::to_string(failures_) + " " + std::to_string(timeouts_) + " " +
        std::to_string(most_open_));
  }

  std::vector<bool> failed_ = std::vector<bool>(kManyTuples);
  std::size_t emitted_ = 0;
  std::size_t failures_ = 0;
  std::size_t timeouts_ = 0;
  std::size_t most_open_ = 0;
};

/// Fails the even numbers and never answers the odd ones.
class Neglect : public gale::Bolt {
  void execute(const Tuple& in, Output& out) override {
    if (in.integer(0) % 2 == 0) return out.fail("even");
    held_.push_back(out.hold());
    while (held_.front().expired()) held_.pop_front();
  }

  std::deque<gale::Held> held_;
};

class NoDatabase : public Discard {
  void open(gale::Context& /*context*/) override { throw gale::Error("no database"); }
};

gale::Topology build(const std::string& name, const std::string& argument) {
  gale::Topology t{name};
  t.workers(2).set("storm.scheduler", "storm");
  if (name == "untracked" || name == "moody") {
    t.spout<Flood>("a", name == "moody").tasks(2).emits("n");
    t.bolt<Moody>("b", argument).global("a");
    return t;
  }
  if (name == "neglect") {
    t.spout<Audit>("a").emits("n");
    t.bolt<Neglect>("b").shuffle("a");
    return t;
  }
  t.spout<gale::LineSpout>("a", gale::File{argument}).tasks(3);
  t.bolt<Obey>("b").shuffle("a").emits("line");
  auto print = t.bolt<gale::PrintBolt>("c").parallelism(2).shuffle("b");
  if (name == "dead-letters") print.shuffle({"a", gale::kDeadLetters});
  if (name == "no-database") t.bolt<NoDatabase>("d").shuffle("a");
  if (name == "fickle") t.bolt<Discard>("d" + std::to_string(::getpid())).shuffle("a");
  if (name == "invalid") t.bolt<Discard>("d").parallelism(0).shuffle("aa");
  return t;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> args(argv + 1, argv + argc);
  return gale::run(build(args.at(0), args.size() > 1 ? args[1] : ""));
}
