// These hashes decide where keys live, so they must be the same in every process and version.

#include "engine/key_hash.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <array>
#include <cmath>

#include "gale/detail/port.hpp"

namespace gale {
namespace {

using detail::hash_text;

// All the keys of a task share the top bits of this hash. With no seed, they would crowd into a
// corner of any table of the user's that hashes by XXH3 too.
constexpr std::uint64_t kSeed = 0x67616c65;

std::uint64_t hash_scalar(auto scalar) {
  return XXH3_64bits_withSeed(&scalar, sizeof scalar, kSeed);
}

std::uint64_t combine(std::uint64_t left, std::uint64_t right) {
  return hash_scalar(std::array{left, right});
}

// Some languages cannot tell 1 from 1.0.
std::uint64_t hash_real(double number) {
  if (std::isnan(number)) return hash_text("nan");
  const bool is_whole = std::trunc(number) == number && number >= -0x1p63 && number < 0x1p63;
  return is_whole ? hash_scalar(static_cast<std::int64_t>(number)) : hash_scalar(number);
}

std::uint64_t hash_container(ValueView container) {
  std::uint64_t hash = container.size();
  for (std::size_t i = 0; i < container.size(); ++i) {
    if (container.type() == Type::map) hash = combine(hash, hash_text(container.key_at(i)));
    hash = combine(hash, detail::hash_key(container.at(i).cell()));
  }
  return hash;
}

}  // namespace

[[gnu::flatten]] std::uint64_t detail::hash_text(std::string_view text) {
  return XXH3_64bits_withSeed(text.data(), text.size(), kSeed);
}

std::uint64_t detail::hash_key(Cell key) {
  const ValueView value(key);
  switch (key.type) {
    case Type::integer: return hash_scalar(value.integer());
    case Type::real: return hash_real(value.real());
    case Type::list:
    case Type::map: return hash_container(value);
    default: return hash_text(key.bytes);
  }
}

std::uint64_t engine::hash_fields(std::span<const detail::Cell> cells,
                                  std::span<const std::size_t> key) {
  std::uint64_t hash = detail::hash_key(cells[key.front()]);
  for (const std::size_t field : key.subspan(1))
    hash = combine(hash, detail::hash_key(cells[field]));
  return hash;
}

std::uint64_t engine::rehash(std::uint64_t hash) { return hash_scalar(hash); }

}  // namespace gale
