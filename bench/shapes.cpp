// Small acked topologies that each measure one thing, and print it on standard output.
//
//   bench-shapes rate SECONDS            spout to bolt, one field: tuples per second
//   bench-shapes latency SECONDS RATE    two hops: p50 and p99 in microseconds, emit to last bolt
//   bench-shapes first-ack               the steady clock at the first ack, in nanoseconds
//
// The components are named so that on two workers every hop crosses.

#include <algorithm>
#include <gale/gale.hpp>
#include <iostream>
#include <string>
#include <vector>

namespace {

using namespace std::chrono_literals;
using gale::Duration;
using gale::Next;
using gale::TimePoint;

TimePoint now() { return std::chrono::steady_clock::now(); }

class Numbers : public gale::Spout {
 public:
  explicit Numbers(Duration length) : length_(length) {}

 private:
  void open(gale::Context& context) override {
    start_ = now();
    context.after(length_, [this] { done_ = true; });
  }

  Next next(gale::SpoutOutput& out) override {
    if (done_) return Next::done();
    ++emitted_;
    out.emit(emitted_, emitted_);
    return Next::more();
  }

  void ack(gale::MessageId /*id*/) override { ++acked_; }

  void close() override {
    if (acked_ != emitted_) throw gale::Error("not every tuple was acked");
    std::cout << static_cast<double>(acked_) / std::chrono::duration<double>(now() - start_).count()
              << '\n';
  }

  Duration length_;
  TimePoint start_;
  bool done_ = false;
  std::int64_t emitted_ = 0;
  std::int64_t acked_ = 0;
};

class Paced : public gale::Spout {
 public:
  Paced(Duration length, Duration gap) : length_(length), gap_(gap) {}

 private:
  void activate() override {
    due_ = now();
    end_ = due_ + length_;
  }

  Next next(gale::SpoutOutput& out) override {
    if (due_ >= end_) return Next::done();
    const TimePoint time = now();
    if (time < due_) return Next::after(std::max<Duration>(due_ - time, 50us));
    due_ += gap_;
    out.emit(0, time.time_since_epoch().count());
    return Next::more();
  }

  Duration length_;
  Duration gap_;
  TimePoint due_;
  TimePoint end_;
};

class OneTuple : public gale::Spout {
  Next next(gale::SpoutOutput& out) override {
    out.emit(0, 0);
    return Next::done();
  }

  void ack(gale::MessageId /*id*/) override {
    std::cout << now().time_since_epoch().count() << '\n';
  }
};

class Identity : public gale::Bolt {
  void execute(const gale::Tuple& in, gale::Output& out) override { out.emit(in.integer(0)); }
};

class Discard : public gale::Bolt {
  void execute(const gale::Tuple& /*in*/, gale::Output& /*out*/) override {}
};

class Stopwatch : public gale::Bolt {
  void execute(const gale::Tuple& in, gale::Output& /*out*/) override {
    nanos_.record(now().time_since_epoch().count() - in.integer(0));
  }

  void finish(gale::Output& /*out*/) override {
    std::cout << nanos_.quantile(0.5) / 1000 << ' ' << nanos_.quantile(0.99) / 1000 << '\n';
  }

  gale::Histogram nanos_;
};

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> args(argv + 1, argv + argc);
  gale::Topology t{"bench"};
  if (args.size() == 2 && args[0] == "rate") {
    t.spout<Numbers>("a-source", 1s * std::stoi(args[1])).emits("value");
    t.bolt<Discard>("b-sink").shuffle("a-source");
  } else if (args.size() == 3 && args[0] == "latency") {
    t.spout<Paced>("a-source", 1s * std::stoi(args[1]), Duration(1s) / std::stoi(args[2]))
        .emits("value");
    t.bolt<Identity>("b-middle").shuffle("a-source").emits("value");
    t.bolt<Stopwatch>("c-sink").shuffle("b-middle");
  } else if (args.size() == 1 && args[0] == "first-ack") {
    t.spout<OneTuple>("a-source").emits("value");
    t.bolt<Discard>("b-sink").shuffle("a-source");
  } else {
    std::cerr << "usage: bench-shapes rate SECONDS | latency SECONDS RATE | first-ack\n";
    return 2;
  }
  return gale::run(t);
}
