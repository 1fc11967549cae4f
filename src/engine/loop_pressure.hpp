#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <vector>

namespace gale::engine {

/// Which loops are past their soft limit, and so take no outside input. Safe from any thread.
///
/// The executor whose back edge is full may be far from the one that lets tuples in, and all that
/// lies between may be stuck, so this travels beside the lanes and not in them.
class LoopPressure {
 public:
  using Loops = std::vector<std::uint32_t>;

  LoopPressure(std::size_t components, std::function<void()> on_change)
      : complaints_(components), on_change_(std::move(on_change)) {}

  bool is_congested(std::size_t loop) const { return complaints_[loop].load() > 0; }

  /// An executor of this worker starts or stops complaining.
  void complain(std::size_t loop, bool congested);
  /// For other workers: the loops that executors of this one complain of.
  Loops local_complaints() const;
  /// Rises when those change.
  std::uint64_t version() const { return version_.load(); }
  /// Replaces what another worker has said. Loops that do not exist are ignored.
  void hear(std::size_t worker, Loops loops);

 private:
  std::vector<std::atomic<int>> complaints_;
  std::function<void()> on_change_;
  std::atomic<std::uint64_t> version_{0};
  mutable std::mutex mutex_;
  std::map<std::size_t, int> local_;
  std::map<std::size_t, Loops> remote_;
};

}  // namespace gale::engine
