#pragma once

// The engine's view of what lies in lanes. gale/detail/record.hpp has the layout of a tuple.

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/lane.hpp"
#include "engine/plan.hpp"
#include "gale/detail/record.hpp"
#include "gale/spout.hpp"

namespace gale::engine {

using detail::Anchor;
using detail::Cell;
using detail::Header;
using detail::load;
using detail::store;

/// The trees that a tuple is in, read in place.
class Anchors {
 public:
  Anchors(const char* first, std::size_t count) : first_(first), count_(count) {}
  static Anchors of_record(const char* record) {
    return {record + sizeof(Header), load<Header>(record).anchors()};
  }

  std::size_t size() const { return count_; }
  Anchor operator[](std::size_t index) const {
    return load<Anchor>(first_ + (index * sizeof(Anchor)));
  }

 private:
  const char* first_;
  std::size_t count_;
};

/// Travels in a lane of tuples, behind all that its writer sent before. It needs no credit.
struct Marker {
  static constexpr std::uint32_t kStream = (1U << detail::kStreamBits) - 1;

  Header header{sizeof(Marker), 0, 0, kStream};
  std::uint32_t finished_bolts = 0;
  std::uint64_t round = 0;
};

/// An ack is size | root | the bits to XOR in. A failure has its task and cause in place of the
/// bits, then the length of its text, and the text.
struct Verdict {
  static constexpr std::uint32_t kAckSize = 20;

  std::uint32_t size;
  std::uint64_t root;
  std::uint64_t bits;

  static Verdict read(const char* at) {
    return {load<std::uint32_t>(at), load<std::uint64_t>(at + 4), load<std::uint64_t>(at + 12)};
  }
  void write(char* at) const {
    store(at, size);
    store(at + 4, root);
    store(at + 12, bits);
  }
  bool is_ack() const { return size == kAckSize; }
};

void write_failure(Lane& lane, std::uint64_t root, const Failure& failure);
Failure read_failure(const char* at, const Plan& plan);

}  // namespace gale::engine
