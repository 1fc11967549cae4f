#pragma once

// The bytes of a tuple, the same in a lane and on the wire:
//
//   Header | Anchor... | a u32 (end << 4 | type) per value | the values | padding to 4 bytes
//
// The table and the values are the *body*. An end counts from the start of the body.

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

#include "gale/value.hpp"

namespace gale::detail {

template <class T>
T load(const char* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void store(char* to, const T& value) {
  std::memcpy(to, &value, sizeof value);
}

template <class T>
std::string_view bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

inline constexpr unsigned kTypeBits = 4;
inline constexpr unsigned kStreamBits = 10;

struct Header {
  std::uint32_t size;    // of the whole record
  std::uint16_t source;  // the tasks, each counted within its executor
  std::uint16_t target;
  std::uint32_t anchors_and_stream;

  std::uint32_t anchors() const { return anchors_and_stream >> kStreamBits; }
  std::uint32_t stream() const { return anchors_and_stream & ((1U << kStreamBits) - 1); }
};

/// A tuple's place in one tree.
struct Anchor {
  std::uint64_t root;
  std::uint64_t edge;
};

/// One packed value, borrowed.
struct Cell {
  Type type;
  std::string_view bytes;
};

constexpr std::size_t body_offset(std::size_t anchors) {
  return sizeof(Header) + (anchors * sizeof(Anchor));
}

constexpr std::size_t record_size(std::size_t anchors, std::size_t body_bytes) {
  return (body_offset(anchors) + body_bytes + 3) & ~std::size_t{3};
}

template <std::size_t N>
[[gnu::always_inline]] inline std::size_t body_size(std::span<const Cell, N> cells) {
  std::size_t size = cells.size() * sizeof(std::uint32_t);
  const std::size_t count = cells.size();
#pragma GCC unroll 8
  for (std::size_t i = 0; i < count; ++i) size += cells[i].bytes.size();
  return size;
}

/// Most values are short, and for those a call to memcpy costs more than the copy.
[[gnu::always_inline]] inline void copy_bytes(char* to, std::string_view bytes) {
  const char* from = bytes.data();
  const std::size_t size = bytes.size();
  if (size > 16) {
    std::memcpy(to, from, size);
  } else if (size >= 8) {
    store(to, load<std::uint64_t>(from));
    store(to + size - 8, load<std::uint64_t>(from + size - 8));
  } else if (size >= 4) {
    store(to, load<std::uint32_t>(from));
    store(to + size - 4, load<std::uint32_t>(from + size - 4));
  } else if (size > 0) {
    to[0] = from[0];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  }
}

template <std::size_t N>
[[gnu::always_inline]] inline void pack_body(char* body, std::span<const Cell, N> cells) {
  auto end = static_cast<std::uint32_t>(cells.size() * sizeof(std::uint32_t));
  const std::size_t count = cells.size();
#pragma GCC unroll 8
  for (std::size_t i = 0; i < count; ++i) {
    copy_bytes(body + end, cells[i].bytes);
    end += static_cast<std::uint32_t>(cells[i].bytes.size());
    store(body + (i * sizeof end), end << kTypeBits | static_cast<std::uint32_t>(cells[i].type));
  }
}

inline Cell cell_at(const char* body, std::size_t count, std::size_t index) {
  constexpr std::size_t kEntry = sizeof(std::uint32_t);
  const auto entry = load<std::uint32_t>(body + (index * kEntry));
  const std::size_t begin =
      index == 0 ? count * kEntry : load<std::uint32_t>(body + ((index - 1) * kEntry)) >> kTypeBits;
  return {static_cast<Type>(entry & ((1U << kTypeBits) - 1)),
          {body + begin, (entry >> kTypeBits) - begin}};
}

}  // namespace gale::detail
