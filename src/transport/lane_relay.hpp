#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/fabric.hpp"
#include "net/channel.hpp"

namespace gale::transport {

/// Carries the lanes between this worker and one other over one connection after another.
///
/// Credit runs from the far reader to the near writer, so whatever arrives has room, the socket is
/// always read, and a slow task holds up no other lane. What was not yet sent when a connection
/// broke goes out on the next, in order.
class LaneRelay {
 public:
  explicit LaneRelay(engine::Fabric::Station& station);

  /// Credit is counted from here, for a break loses an unknown number of bytes.
  void on_new_connection();

  /// Queues new records and credits. Returns the number of bytes of records.
  std::size_t pump(net::Channel& channel);
  /// Whether the last `pump` stopped because the socket was behind.
  bool is_stalled() const { return stalled_; }

  /// Both take a frame without its kind, and return false if it is malformed.
  bool on_records(std::string_view frame);
  bool on_credits(std::string_view frame);
  void after_batch() { station_.nudge_readers(); }

 private:
  struct End {
    engine::Lane* lane;
    std::int64_t origin = 0;         // the lane's byte count when this connection began
    std::int64_t granted_told = -1;  // arriving lanes only
  };

  void queue_credits(net::Channel& channel);

  engine::Fabric::Station& station_;
  std::map<engine::LaneId, End> leaving_;
  std::map<engine::LaneId, End> arriving_;
  std::size_t next_lane_ = 0;
  bool stalled_ = false;
  std::string credits_;
};

}  // namespace gale::transport
