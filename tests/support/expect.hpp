#pragma once

#include <chrono>
#include <exception>
#include <string>
#include <thread>

namespace gale::test {

/// The message of what `action` throws, or "no error".
std::string error_of(const auto& action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "no error";
}

/// Waits for other threads or processes to make `condition` true. The limit only ends a test that
/// has already failed.
[[nodiscard]] bool eventually(const auto& condition,
                              std::chrono::seconds limit = std::chrono::seconds(120)) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return true;
}

/// Waits for a count to rise from 0 and then to stand still for a while, and returns it. Use it to
/// let queues fill: a busy machine can make it return early, but never with too much.
auto settled_value(const auto& count) {
  auto last = count();
  for (;;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    const auto current = count();
    if (current > 0 && current == last) return current;
    last = current;
  }
}

}  // namespace gale::test
