#include "engine/chunk_pool.hpp"

#include <algorithm>
#include <bit>
#include <new>
#include <utility>

namespace gale::engine {
namespace {

constexpr std::align_val_t kAlignment{alignof(Chunk)};

std::size_t size_class(std::size_t capacity) {
  return std::countr_zero(capacity / ChunkPool::kSmallest);
}

void destroy(Chunk* chunk) { ::operator delete(chunk, kAlignment); }

}  // namespace

ChunkPool::~ChunkPool() {
  for (Chunk* chunk : spare_) {
    while (chunk != nullptr) destroy(std::exchange(chunk, chunk->next));
  }
}

Chunk* ChunkPool::take(std::size_t bytes) {
  if (bytes <= kLargest) {
    bytes = std::bit_ceil(std::max(bytes, kSmallest));
    const std::scoped_lock lock(mutex_);
    if (Chunk*& top = spare_.at(size_class(bytes)); top != nullptr) {
      spare_bytes_ -= bytes;
      return std::exchange(top, top->next);
    }
  }
  return new (::operator new(sizeof(Chunk) + bytes, kAlignment)) Chunk{.capacity = bytes};
}

void ChunkPool::give_back(Chunk* chunk) {
  if (chunk->capacity <= kLargest) {
    const std::scoped_lock lock(mutex_);
    if (spare_bytes_ < kMaxSpareBytes) {
      spare_bytes_ += chunk->capacity;
      chunk->next = std::exchange(spare_.at(size_class(chunk->capacity)), chunk);
      return;
    }
  }
  destroy(chunk);
}

}  // namespace gale::engine
