#pragma once

// The frames between two workers. docs/architecture.md describes the protocol.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/fabric.hpp"

namespace gale::transport {

/// A tuple at its limits, with all its anchors, and room to spare.
inline constexpr std::size_t kMaxFrameBytes = kMaxTupleBytes + (std::size_t{32} << 20);
inline constexpr std::size_t kMaxHelloBytes = 1024;

/// The first byte of each frame after the hello.
enum class FrameKind : char {
  records = 'r',    // a LaneId, then whole records
  credits = 'c',    // Credit...
  heartbeat = 'h',  // a u64 count of the sender's broken links, then a u32 per congested loop
};

struct Credit {
  std::int64_t bytes;  // that may be sent in this connection's life
  engine::LaneId lane;
  std::uint32_t unused = 0;
};

/// The first frame in each direction.
struct Hello {
  std::uint32_t from = 0;  // workers, by index
  std::uint32_t to = 0;
  std::uint64_t incarnation = 0;  // of the sender
};

/// `password` ties a link to one assignment of one topology, and to those who have the secret.
std::string encode(const Hello& hello, std::string_view password);
std::optional<Hello> decode_hello(std::string_view frame, std::string_view password);

}  // namespace gale::transport
