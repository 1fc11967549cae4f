#include "engine/bell.hpp"

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/system.hpp"

namespace gale {
namespace {

bool membarrier(int command) { return ::syscall(SYS_membarrier, command, 0, 0) == 0; }

// Registering takes microseconds while the process has one thread, and many milliseconds later.
// Where a sandbox forbids it, readers stay cold: slower, but as right.
const bool has_membarrier = membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);

}  // namespace

void detail::BellPush::ring() {
  if ((state_.fetch_or(kRung) & (kAsleep | kRung)) != kAsleep) return;
  if (const auto& waker = static_cast<engine::Bell*>(this)->waker_) {
    waker();
  } else {
    futex_wake_all(state_, SharedBy::threads);
  }
}

namespace engine {

void Bell::note_records(std::size_t count, TimePoint now) {
  window_records_ += count;
  const Duration elapsed = now - window_start_;
  const bool enough = window_records_ >= kHotRecordsPerWindow;
  if (!enough && elapsed < kWindow) return;

  const bool busy = enough && has_membarrier;
  if (busy && !hot_) state_ &= ~kCold;
  if (!busy && hot_) turn_cold();
  hot_ = busy;
  window_start_ = now;
  window_records_ = 0;
}

// One barrier on every core stands in for a fence after every record. After it, each writer either
// sees that the reader is cold, or its commit shows in the sweep that the ring forces.
void Bell::turn_cold() {
  state_ |= kCold | kRung;
  check(membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED), "a registered membarrier works");
}

void Bell::sleep(TimePoint deadline) {
  const std::uint32_t seen = state_ |= kAsleep;
  if ((seen & kRung) == 0) futex_wait(state_, seen, deadline, SharedBy::threads);
  rise();
}

}  // namespace engine
}  // namespace gale
