#pragma once

// What nimbus, supervisors and workers tell each other. Orders and states are whole, never
// differences, so the newest one is all that a receiver needs.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "gale/context.hpp"
#include "model/assignment.hpp"
#include "model/stats.hpp"
#include "model/topology.hpp"

namespace gale::model {

/// The environment variables by which `gale` gives a topology's executable a socket, and a role.
inline constexpr const char* kDescribeVariable = "GALE_DESCRIBE_FD";
inline constexpr const char* kWorkerVariable = "GALE_WORKER_FD";

inline constexpr int kProtocolVersion = 1;
inline constexpr std::size_t kMaxMessageBytes = std::size_t{64} << 20;

/// After an error nobody wants to wait long for a task that is stuck.
inline constexpr Duration kGraceAfterError = std::chrono::seconds(3);

/// A topology's answer to `kDescribeVariable`.
struct Description {
  TopologySpec topology;
};

/// By the path that a `gale::File` has.
using FileLocations = std::map<std::string, FileLocation>;

/// What a run of a topology has shown, by component id. It takes the place of the declared hints.
struct Measurements {
  std::map<std::string, double> loads;                          // cores
  std::map<std::pair<std::string, std::string>, double> rates;  // bytes per second, all copies
};

/// All that it takes to start a topology's workers.
struct Submission {
  TopologySpec topology;  // resolved
  Config overrides;
  std::vector<std::string> command;
  FileLocations files;
  Measurements measured;
};

/// Where a topology runs. Each change has a higher version; 0 is nowhere yet.
struct AssignmentRecord {
  std::uint64_t version = 0;
  Assignment workers;
  std::map<std::string, std::string> hosts;  // by supervisor
};

/// Nimbus to supervisor.
struct Deployment {
  std::string topology_id;
  Submission submission;
  AssignmentRecord assignment;
};

/// Supervisor to worker, first.
struct Launch {
  Deployment deployment;
  Slot slot;
  std::uint64_t incarnation = 0;  // higher with each start in this slot
  std::string link_secret;
};

/// What a topology's executors are to be doing.
struct Directive {
  bool open = false;    // spouts may open
  bool active = false;  // spouts may emit
  /// Each rise sends a marker down every lane.
  std::uint64_t round = 0;
  /// How many bolts of the finishing order are to have finished when this round ends.
  std::uint32_t finished_bolts = 0;
  bool stop = false;
  /// How long tasks then have to close.
  double grace_seconds = 0;

  bool operator==(const Directive&) const = default;
};

struct Endpoint {
  std::string address;
  int port = 0;
  std::uint64_t incarnation = 0;

  bool operator==(const Endpoint&) const = default;
};

/// Nimbus to every worker of a topology.
struct Orders {
  Directive directive;
  std::map<Slot, Endpoint> peers;
  /// For spouts that open in place of lost ones.
  std::map<TaskId, Positions> positions;

  bool operator==(const Orders&) const = default;
};

/// Why a worker cannot go on.
struct Fault {
  std::string message;
  /// Whether starting the worker again could help.
  bool transient = false;

  bool operator==(const Fault&) const = default;
};

/// Sent whenever it changes.
struct WorkerState {
  bool ready = false;      // its bolts are open and its links have been up
  bool started = false;    // its spouts are open
  bool exhausted = false;  // they have all said `done`
  /// The last round that all its executors have completed, and whether they had nothing left.
  std::uint64_t round = 0;
  bool quiet = false;
  std::uint64_t broken_links = 0;
  /// The first failure of a tuple here, after which totals may be wrong.
  std::string first_failure;
  std::optional<Fault> fault;

  bool operator==(const WorkerState&) const = default;
};

/// From the supervisor, for the worker.
struct WorkerStart {
  int pid = 0;
};

/// From the supervisor, for the worker.
struct WorkerExit {
  int status = 0;
  int signal = 0;  // that ended it, or 0
  /// Set if it could not be started at all.
  std::string error;

  bool clean() const { return status == 0 && signal == 0 && error.empty(); }
};

/// "was killed by signal 9 (Killed)".
std::string to_string(const WorkerExit& exit);

using ToWorker = std::variant<Launch, Orders>;
using FromWorker = std::variant<Endpoint, WorkerState, WorkerStats, WorkerStart, WorkerExit>;

/// Supervisor to nimbus.
struct WorkerNews {
  std::string topology_id;
  std::uint64_t version = 0;
  Slot slot;
  FromWorker news;
};

}  // namespace gale::model
