#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "scheduler/arrangement.hpp"
#include "scheduler/slot_picker.hpp"

namespace gale::scheduler {

/// One try of `traffic` at one topology: it chooses slots, and then arranges the executors on them.
class TrafficAttempt {
 public:
  struct Terms {
    bool rebalances = false;
    std::int64_t steps = 0;
    bool heeds_default_heap = true;
    /// Slots are chosen for their resources first, and only then by spread and favour.
    bool goes_by_need = false;
  };

  /// The cluster holds the workers that the topology keeps, and `before` has where its executors
  /// are. `book` is without them.
  TrafficAttempt(Cluster& cluster, const Shape& shape, const ResourceBook& book,
                 const Assignment& before, Terms terms);

  /// Gives the topology its new workers, or changes nothing and returns why.
  std::optional<std::string> run();

 private:
  std::size_t add_slot(const Slot& slot);
  void settle_in(const Assignment& workers);
  void choose_slots();
  std::size_t open_pinned_workers(SlotPicker& picker, std::size_t wanted);
  Assignment open_old_workers(SlotPicker& picker, std::size_t wanted);
  std::string why_no_slot() const;

  bool repair_in_place(Arrangement& arrangement, const std::vector<std::size_t>& homeless) const;
  void search(Arrangement& arrangement, const std::vector<std::size_t>& homeless) const;
  void commit(Arrangement& arrangement);

  Cluster& cluster_;
  const Shape& shape_;
  const ResourceBook& book_;
  const Assignment& before_;
  Terms terms_;
  Demands demands_;
  std::vector<Slot> slots_;
  std::map<Slot, std::size_t> index_of_slot_;
  std::size_t workers_needed_ = 0;  // for its resources, if that is known
  // By executor.
  std::vector<std::size_t> homes_;
  std::vector<std::size_t> starts_;  // where pins put them
  std::vector<bool> is_pinned_;
  std::vector<bool> is_movable_;
};

}  // namespace gale::scheduler
