#pragma once

#include <array>
#include <cstddef>
#include <mutex>

#include "gale/detail/lane_writer.hpp"

namespace gale::engine {

/// A run of whole records. Its bytes follow it in memory.
struct alignas(detail::kCacheLine) Chunk {
  char* begin() { return reinterpret_cast<char*>(this + 1); }
  char* end() { return begin() + capacity; }

  std::size_t capacity = 0;
  // Set when the writer moves on.
  char* sealed_end = nullptr;
  Chunk* next = nullptr;
};

/// Recycles the chunks of one writer's lanes. Safe from any thread: it is used once per chunk.
class ChunkPool {
 public:
  static constexpr std::size_t kSmallest = 1 << 10;
  static constexpr std::size_t kLargest = 32 << 10;

  ChunkPool() = default;
  ChunkPool(const ChunkPool&) = delete;
  ChunkPool& operator=(const ChunkPool&) = delete;
  ~ChunkPool();

  /// A chunk of at least `bytes`. One above `kLargest` is made to measure and not kept.
  Chunk* take(std::size_t bytes);
  void give_back(Chunk* chunk);

 private:
  static constexpr std::size_t kMaxSpareBytes = 4 << 20;

  std::mutex mutex_;
  std::array<Chunk*, 6> spare_{};  // a stack for each power of two
  std::size_t spare_bytes_ = 0;
};

}  // namespace gale::engine
