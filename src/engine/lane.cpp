#include "engine/lane.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <utility>

namespace gale::engine {
namespace {

// Enough work to be worth ending a hot reader's nap.
constexpr std::int64_t kRingEveryBytes = 64 << 10;

bool contains(Chunk& chunk, const char* position) {
  return std::less_equal<>()(chunk.begin(), position) && std::less_equal<>()(position, chunk.end());
}

}  // namespace

Lane::Lane(const Setup& setup)
    : tail_(&stub_),
      chunk_bytes_(setup.chunk_bytes),
      head_(&stub_),
      cursor_(reinterpret_cast<char*>(&stub_ + 1)),
      granted_(setup.first_grant),
      writer_(setup.writer),
      pool_(setup.pool) {
  committed_ = limit_ = cursor_;
  reader_ = setup.reader;
}

Lane::~Lane() {
  for (Chunk* chunk = head_; chunk != nullptr;) {
    Chunk* const spent = std::exchange(chunk, chunk == tail_ ? nullptr : chunk->next);
    if (spent != &stub_) pool_->give_back(spent);
  }
}

std::int64_t Lane::written() const {
  return before_tail_ + (committed_.load(std::memory_order_relaxed) - tail_->begin());
}

char* Lane::extend(std::size_t size) {
  char* at = committed_.load(std::memory_order_relaxed);
  if (std::cmp_less(tail_->end() - at, size)) at = start_chunk(size);
  limit_ = at + std::clamp(credit(), static_cast<std::int64_t>(size), tail_->end() - at);
  if (written() - last_rung_at_ >= kRingEveryBytes) {
    last_rung_at_ = written();
    reader_->ring();
  }
  return at;
}

char* Lane::start_chunk(std::size_t size) {
  Chunk* const chunk = pool_->take(std::max(size, chunk_bytes_));
  before_tail_ = written();
  tail_->sealed_end = committed_.load(std::memory_order_relaxed);
  tail_->next = chunk;
  tail_ = chunk;
  limit_ = chunk->begin();
  committed_.store(chunk->begin(), std::memory_order_release);
  return chunk->begin();
}

void Lane::write(std::string_view records) {
  char* const at = reserve(records.size());
  std::memcpy(at, records.data(), records.size());
  commit(at + records.size());
}

bool Lane::settle() {
  if (written() == last_settled_at_) return false;
  last_settled_at_ = written();
  if (tail_->capacity > ChunkPool::kLargest) commit(start_chunk(0));  // so that it can be freed
  return true;
}

std::string_view Lane::peek() {
  char* const committed = committed_.load(std::memory_order_acquire);
  while (!contains(*head_, committed)) {
    if (cursor_ != head_->sealed_end) return {cursor_, head_->sealed_end};
    Chunk* const spent = std::exchange(head_, head_->next);
    if (spent != &stub_) pool_->give_back(spent);
    cursor_ = head_->begin();
  }
  return {cursor_, committed};
}

void Lane::grant(std::int64_t total) {
  granted_.store(total);
  if (credit_wanted_.load() && credit_wanted_.exchange(false)) writer_->ring();
}

}  // namespace gale::engine
