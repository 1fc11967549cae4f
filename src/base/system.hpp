#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "gale/basics.hpp"

/// Small services of the Linux kernel.
namespace gale {

/// From the kernel's generator, so fit for secrets.
std::uint64_t random_u64();
/// 128 random bits in hexadecimal.
std::string random_token();

enum class SharedBy : std::uint8_t { threads, processes };

/// Sleeps while `word` holds `seen`, until `deadline` at the latest. May wake for no reason.
void futex_wait(std::atomic<std::uint32_t>& word, std::uint32_t seen, TimePoint deadline,
                SharedBy sharing);
void futex_wake_all(std::atomic<std::uint32_t>& word, SharedBy sharing);

/// Names the calling thread for top, gdb and perf, makes its short sleeps punctual, and leaves
/// Ctrl-C to the main thread, so that it interrupts no system call of the user's.
void set_up_thread(std::string_view name);

Duration thread_cpu_time();
std::uint64_t peak_resident_bytes();

}  // namespace gale
