#include "base/system.hpp"

#include <fmt/format.h>
#include <linux/futex.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <csignal>
#include <ctime>
#include <fstream>

#include "base/clock.hpp"
#include "base/error.hpp"

namespace gale {
namespace {

int flag_of(SharedBy sharing) { return sharing == SharedBy::threads ? FUTEX_PRIVATE_FLAG : 0; }

}  // namespace

std::uint64_t random_u64() {
  std::uint64_t bits = 0;
  if (::getentropy(&bits, sizeof bits) != 0) throw_errno("cannot draw random bytes");
  return bits;
}

std::string random_token() { return fmt::format("{:016x}{:016x}", random_u64(), random_u64()); }

void futex_wait(std::atomic<std::uint32_t>& word, std::uint32_t seen, TimePoint deadline,
                SharedBy sharing) {
  const Duration since_boot = deadline.time_since_epoch();
  const timespec until{.tv_sec = since_boot / 1s, .tv_nsec = (since_boot % 1s).count()};
  ::syscall(SYS_futex, &word, FUTEX_WAIT_BITSET | flag_of(sharing), seen,
            deadline == kNever ? nullptr : &until, nullptr, FUTEX_BITSET_MATCH_ANY);
}

void futex_wake_all(std::atomic<std::uint32_t>& word, SharedBy sharing) {
  ::syscall(SYS_futex, &word, FUTEX_WAKE | flag_of(sharing), INT_MAX);
}

void set_up_thread(std::string_view name) {
  ::prctl(PR_SET_NAME, std::string(name).c_str());
  ::prctl(PR_SET_TIMERSLACK, Duration(1us).count());  // the default adds 50 µs to every nap

  sigset_t interrupts;
  ::sigemptyset(&interrupts);
  ::sigaddset(&interrupts, SIGINT);
  ::sigaddset(&interrupts, SIGTERM);
  ::pthread_sigmask(SIG_BLOCK, &interrupts, nullptr);
}

Duration thread_cpu_time() {
  timespec used{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return std::chrono::seconds(used.tv_sec) + Duration(used.tv_nsec);
}

std::uint64_t peak_resident_bytes() {
  // getrusage would also count the process that this one was forked from.
  std::ifstream status("/proc/self/status");
  std::uint64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return kibibytes * 1024;
}

}  // namespace gale
