#pragma once

// Drives one spout or bolt in a unit test: the real engine, but no threads, a manual clock, and a
// record of emits and acks. It needs no particular test framework.

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gale/topology.hpp"

namespace gale::testing {

/// Numbers the tuples that a test has given a bolt, from 1.
using InputId = std::uint64_t;

struct Emitted {
  std::string stream;
  List values;
  /// From a bolt: the inputs that it is anchored to, in ascending order.
  std::vector<InputId> anchors;
  /// From a spout, unless untracked.
  std::optional<MessageId> id;
  /// The task named with `to`, or 0.
  TaskId direct_task = 0;
};

struct Input {
  Source source;
  std::vector<Field> fields;
};

/// What a topology would say about the component.
struct Setup {
  /// The fields of a bolt's input, which comes from a component named "input".
  std::vector<Field> input;
  /// Further inputs, for `execute_from`.
  std::vector<Input> more_inputs;
  /// The fields of the default stream.
  std::vector<Field> output;
  std::map<std::string, std::vector<Field>> streams;
  /// Streams that no bolt takes.
  std::vector<std::string> unsubscribed;
  Config config;
  int task_index = 0;
  int task_count = 1;
};

/// What the testers of spouts and bolts share. Each call first runs what other threads have
/// posted, and throws `Error` if the component has ended its worker or the job.
class Tester {
 public:
  Tester(const Tester&) = delete;
  Tester& operator=(const Tester&) = delete;

  /// Moves the clock on, and runs each timer, tick and timeout at its own time.
  void advance(Duration time);

  /// The emits since the last call of either.
  std::vector<Emitted> take_emitted();
  std::vector<List> take_values();

  /// The latest exception that the component threw and survived.
  std::string last_error();
  /// For its metrics.
  Context& context();

 protected:
  struct Rig;

  Tester(Topology topology, const Setup& setup);
  ~Tester();
  Rig& rig();

  static constexpr const char* kComponent = "tested";

 private:
  std::unique_ptr<Rig> rig_;
};

class AnyBoltTester : public Tester {
 public:
  /// Executes a tuple with these values.
  template <class... Ts>
  InputId execute(const Ts&... values) {
    return execute_from("input", List{Value(values)...});
  }
  InputId execute_from(const Source& source, const List& values);

  bool acked(InputId input);
  std::optional<Failure> failure(InputId input);

  void flush();
  /// Flushes, then finishes.
  void finish();

 protected:
  using Tester::Tester;
  Bolt& any_bolt();
};

class AnySpoutTester : public Tester {
 public:
  Next next();
  /// Both throw `Error` unless a tuple with this id is pending.
  void ack(MessageId id);
  void fail(MessageId id, const Failure& why = {});

 protected:
  using Tester::Tester;
  Spout& any_spout();
};

/// Constructs a `T` from `args` and opens it.
template <std::derived_from<Bolt> T>
class BoltTester : public AnyBoltTester {
 public:
  template <class... Args>
  explicit BoltTester(const Setup& setup, const Args&... args)
      : AnyBoltTester(topology_with(args...), setup) {}

  T& bolt() { return static_cast<T&>(any_bolt()); }

 private:
  static Topology topology_with(const auto&... args) {
    Topology topology("test");
    topology.bolt<T>(kComponent, args...);
    return topology;
  }
};

/// Constructs a `T` from `args` and opens it. Only the test calls `next`.
template <std::derived_from<Spout> T>
class SpoutTester : public AnySpoutTester {
 public:
  template <class... Args>
  explicit SpoutTester(const Setup& setup, const Args&... args)
      : AnySpoutTester(topology_with(args...), setup) {}

  T& spout() { return static_cast<T&>(any_spout()); }

 private:
  static Topology topology_with(const auto&... args) {
    Topology topology("test");
    topology.spout<T>(kComponent, args...);
    return topology;
  }
};

}  // namespace gale::testing
