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

}  // namespace gale::test
