#pragma once

// Spouts and bolts that a test writes as lambdas.

#include <atomic>
#include <functional>
#include <gale/gale.hpp>
#include <mutex>
#include <vector>

namespace gale::test {

/// Each task gets its own copy of each lambda, with its own mutable captures.
struct BoltScript {
  std::function<void(const Tuple&, Output&, Context&)> execute;
  std::function<void(Context&)> open;
  std::function<void(Output&)> tick;
  std::function<void(Output&)> flush;
};

class ScriptedBolt : public Bolt {
 public:
  explicit ScriptedBolt(BoltScript script) : script_(std::move(script)) {}

 private:
  void open(Context& context) override {
    context_ = &context;
    if (script_.open) script_.open(context);
  }
  void execute(const Tuple& in, Output& out) override {
    if (script_.execute) script_.execute(in, out, *context_);
  }
  void tick(Output& out) override {
    if (script_.tick) script_.tick(out);
  }
  void flush(Output& out) override {
    if (script_.flush) script_.flush(out);
  }

  BoltScript script_;
  Context* context_ = nullptr;
};

struct SpoutScript {
  std::function<Next(SpoutOutput&, Context&)> next;
  std::function<void(MessageId)> ack;
  std::function<void(MessageId, const Failure&)> fail;
};

class ScriptedSpout : public Spout {
 public:
  explicit ScriptedSpout(SpoutScript script) : script_(std::move(script)) {}

 private:
  void open(Context& context) override { context_ = &context; }
  Next next(SpoutOutput& out) override { return script_.next(out, *context_); }
  void ack(MessageId id) override {
    if (script_.ack) script_.ack(id);
  }
  void fail(MessageId id, const Failure& why) override {
    if (script_.fail) script_.fail(id, why);
  }

  SpoutScript script_;
  Context* context_ = nullptr;
};

/// A list that tasks add to and the test reads.
template <class T>
class Log {
 public:
  void add(T entry) {
    const std::scoped_lock lock(mutex_);
    entries_.push_back(std::move(entry));
  }
  std::vector<T> entries() const {
    const std::scoped_lock lock(mutex_);
    return entries_;
  }

 private:
  mutable std::mutex mutex_;
  std::vector<T> entries_;
};

/// A spout that emits 1 to `count` from each task, and what became of them. It replays nothing.
struct Numbers {
  SpoutScript script() {
    return {.next =
                [this, last = std::int64_t{0}](SpoutOutput& out, Context&) mutable {
                  if (last == count) return Next::done();
                  ++last;
                  out.emit(last, last);
                  ++emitted;
                  return Next::more();
                },
            .ack = [this](MessageId) { ++acked; },
            .fail = [this](MessageId, const Failure& why) { failures.add(why); }};
  }

  SpoutBuilder add_to(Topology& topology, const std::string& id = "numbers") {
    return topology.spout<ScriptedSpout>(id, script()).emits("n");
  }

  std::int64_t count;
  std::atomic<std::int64_t> emitted = 0;
  std::atomic<std::int64_t> acked = 0;
  Log<Failure> failures;
};

inline BoltBuilder add_bolt(Topology& topology, const std::string& id,
                            std::function<void(const Tuple&, Output&, Context&)> execute = {}) {
  return topology.bolt<ScriptedBolt>(id, BoltScript{std::move(execute)});
}

/// Holds tasks up until the test opens it.
class Gate {
 public:
  void pass() const { is_open_.wait(false); }
  void close() { is_open_ = false; }
  void open() {
    is_open_ = true;
    is_open_.notify_all();
  }

 private:
  std::atomic<bool> is_open_ = false;
};

}  // namespace gale::test
