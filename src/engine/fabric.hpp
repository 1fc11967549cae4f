#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "engine/bell.hpp"
#include "engine/lane.hpp"
#include "engine/loop_pressure.hpp"
#include "engine/plan.hpp"

namespace gale::engine {

// NOLINTNEXTLINE(performance-enum-size): a LaneId goes on the wire, so it must have no padding
enum class LaneKind : std::uint32_t {
  tuples,
  acks,    // from a bolt's executor to a ledger's; never blocks
  alarms,  // likewise, but from a worker's watchdog
};

/// The same in both workers of a lane that crosses.
struct LaneId {
  LaneKind kind;
  std::uint32_t from;  // an executor; for alarms, a worker
  std::uint32_t to;

  auto operator<=>(const LaneId&) const = default;
};

LaneId lane_id(LaneKind kind, std::size_t from, std::size_t to);

struct LaneEnd {
  LaneId id;
  Lane* lane;
};

/// The lanes that start or end in one worker, and the bells of their readers and writers.
///
/// A lane between two workers is a pair: the sender's copy is read by its transport, and the
/// receiver's copy is written by its own. Executors cannot tell the difference.
class Fabric {
 public:
  /// What a new lane's writer may send before the reader has shown its speed.
  static constexpr std::int64_t kFirstGrant = 256;

  /// One executor, the watchdog, or the link to another worker.
  struct Station {
    /// A writer that is about to sleep ends the naps of the readers that it has written to, unless
    /// they are more than `most`.
    void nudge_readers(std::size_t most = 4);

    Bell bell;
    Bell credit_bell;  // apart, so that input does not wake a blocked writer
    std::vector<LaneEnd> inputs;
    std::vector<LaneEnd> outputs;
    ChunkPool pool;
    std::vector<Lane*> written;  // scratch
  };

  explicit Fabric(const Plan& plan);

  Station& executor(std::size_t index) { return *executors_.at(index); }
  Station& watchdog() { return watchdog_; }
  /// Its inputs are to be sent to that worker, and its outputs come from there.
  Station& link(std::size_t worker) { return *links_.at(worker); }
  /// Rung in place of every link's own bells: one thread serves them all.
  Bell& transport_bell() { return transport_bell_; }
  LoopPressure& loop_pressure() { return loop_pressure_; }

  /// The most bytes that a reader should let into a lane from this executor.
  std::int64_t max_window(std::size_t writer) const;

 private:
  void connect_tuple_lanes(std::size_t executor);
  void connect_ack_lanes(std::size_t owner);
  void connect(LaneId id, std::size_t fan_out, bool blocks);
  void ring_loops();

  const Plan& plan_;
  Bell transport_bell_;
  Station watchdog_;
  std::map<std::size_t, std::unique_ptr<Station>> executors_;
  std::map<std::size_t, std::unique_ptr<Station>> links_;
  std::vector<std::unique_ptr<Lane>> lanes_;  // last, for they give their chunks back to pools
  LoopPressure loop_pressure_;
};

}  // namespace gale::engine
