#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "gale/scheduler.hpp"
#include "scheduler/options.hpp"

namespace gale::scheduler {

/// Keeps new workers off supervisors that keep disappearing, as Storm's BlacklistScheduler does,
/// whichever scheduler follows. A worker that crashes is its topology's fault, and counts for
/// nothing.
class Blacklist {
 public:
  explicit Blacklist(ClusterOptions options) : options_(std::move(options)) {}

  /// Judges the supervisors of a round, and fills in its blacklist and greylist. Returns the ids
  /// of those that it has newly listed.
  std::vector<std::string> apply(Snapshot& snapshot, TimePoint now);
  /// A supervisor could not be sent its assignments.
  void on_failed_delivery(const std::string& supervisor, TimePoint now);

 private:
  struct Record {
    TimePoint last_seen;
    std::map<int, TimePoint> ports;  // when each was last seen
    std::deque<TimePoint> strikes;
    std::optional<TimePoint> listed_until;
  };

  void observe(const Snapshot& snapshot, TimePoint now);
  void strike(Record& record, TimePoint now) const;
  static void release_for_shortage(Snapshot& snapshot);

  ClusterOptions options_;
  std::map<std::string, Record> records_;
};

}  // namespace gale::scheduler
