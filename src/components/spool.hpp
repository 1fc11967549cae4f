#pragma once

// A pipe can be read only once, so the process that owns the job copies it into a *spool*, a file
// in memory, and keeps each byte there until it is acked. Spouts read and replay it like any file,
// from whichever worker they are in.

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <thread>

#include "base/fd.hpp"

namespace gale::components {

/// The start of a spool, mapped by its feeder and all its readers. The bytes follow it.
class SpoolHeader {
 public:
  struct Shared {
    std::atomic<std::uint64_t> written;
    std::atomic<std::int32_t> end;  // 0 while open, then -1, or the errno that ended it
    std::atomic<std::uint32_t> supply_bell;
    std::atomic<std::uint32_t> demand_bell;
  };
  struct Reader {
    std::atomic<std::uint64_t> wanted;
    std::atomic<std::uint64_t> acked;
  };

  SpoolHeader(int fd, int readers);
  SpoolHeader(const SpoolHeader&) = delete;
  SpoolHeader& operator=(const SpoolHeader&) = delete;
  ~SpoolHeader();

  static std::size_t size_for(int readers);

  std::size_t size() const { return size_for(readers_); }
  Shared& shared() const { return *shared_; }
  std::span<Reader> readers() const;

 private:
  int readers_;
  Shared* shared_;
};

/// Fills a spool, on a thread of its own, a few megabytes ahead of the slowest reader.
class SpoolFeeder {
 public:
  SpoolFeeder(Fd source, int readers);

  /// By which this user's processes can open the spool while the feeder lives.
  std::string path() const;

 private:
  void feed(const std::stop_token& stop);
  bool await_demand(const std::stop_token& stop);
  void free_acked_bytes();

  Fd source_;
  Fd spool_;
  Fd stop_signal_;
  SpoolHeader header_;
  std::uint64_t freed_ = 0;
  std::jthread thread_;
};

class SpoolReader {
 public:
  /// `on_supply` is called, from another thread, whenever there may be more to read.
  SpoolReader(int fd, int index, int readers, std::function<void()> on_supply);

  /// Returns 0 at the end, and nothing if the bytes have yet to come.
  std::optional<std::size_t> read(std::span<char> into, std::uint64_t offset,
                                  std::string_view name);

  /// This reader, and any successor, is done with the lines that start before `offset`.
  void release(std::uint64_t offset);
  std::uint64_t released() const { return own_.acked.load(); }

 private:
  int fd_;
  SpoolHeader header_;
  SpoolHeader::Reader& own_;
  std::jthread listener_;
};

}  // namespace gale::components
