#pragma once

#include <cstdint>
#include <span>

#include "gale/detail/record.hpp"

namespace gale::engine {

/// The hash of a key of several fields. For one field it is `detail::hash_key`.
std::uint64_t hash_fields(std::span<const detail::Cell> cells, std::span<const std::size_t> key);

/// A second hash of the same key, independent of the first.
std::uint64_t rehash(std::uint64_t hash);

}  // namespace gale::engine
