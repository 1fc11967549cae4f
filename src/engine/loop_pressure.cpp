#include "engine/loop_pressure.hpp"

namespace gale::engine {

void LoopPressure::complain(std::size_t loop, bool congested) {
  {
    const std::scoped_lock lock(mutex_);
    const int step = congested ? 1 : -1;
    local_[loop] += step;
    complaints_[loop] += step;
    ++version_;
  }
  on_change_();
}

LoopPressure::Loops LoopPressure::local_complaints() const {
  const std::scoped_lock lock(mutex_);
  Loops loops;
  for (const auto& [loop, executors] : local_) {
    if (executors > 0) loops.push_back(static_cast<std::uint32_t>(loop));
  }
  return loops;
}

void LoopPressure::hear(std::size_t worker, Loops loops) {
  std::erase_if(loops, [&](std::size_t loop) { return loop >= complaints_.size(); });
  {
    const std::scoped_lock lock(mutex_);
    Loops& known = remote_[worker];
    if (known == loops) return;
    for (const std::size_t loop : loops) ++complaints_[loop];
    for (const std::size_t loop : known) --complaints_[loop];
    known = std::move(loops);
  }
  on_change_();
}

}  // namespace gale::engine
