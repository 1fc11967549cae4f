#include "components/spool.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <vector>

#include "base/clock.hpp"
#include "base/error.hpp"
#include "base/system.hpp"

namespace gale::components {
namespace {

constexpr std::uint64_t kReadAheadBytes = 4 << 20;
constexpr std::size_t kCopyBytes = 256 << 10;
constexpr std::size_t kAlignment = 64 << 10;  // a whole number of pages on every platform
constexpr std::int32_t kEnded = -1;

void ring(std::atomic<std::uint32_t>& bell) {
  ++bell;
  futex_wake_all(bell, SharedBy::processes);
}

Fd make_spool(int readers) {
  Fd spool(::memfd_create("gale-spool", MFD_CLOEXEC));
  const auto header_bytes = static_cast<off_t>(SpoolHeader::size_for(readers));
  if (!spool || ::ftruncate(spool.get(), header_bytes) != 0 ||
      ::lseek(spool.get(), 0, SEEK_END) < 0) {
    throw_errno("cannot make a spool for a pipe");
  }
  return spool;
}

std::uint64_t least(std::span<SpoolHeader::Reader> readers,
                    std::atomic<std::uint64_t> SpoolHeader::Reader::* offset) {
  std::uint64_t lowest = UINT64_MAX;
  for (const SpoolHeader::Reader& reader : readers)
    lowest = std::min(lowest, (reader.*offset).load());
  return lowest;
}

}  // namespace

SpoolHeader::SpoolHeader(int fd, int readers)
    : readers_(readers),
      shared_(static_cast<Shared*>(
          ::mmap(nullptr, size_for(readers), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0))) {
  if (shared_ == MAP_FAILED) throw_errno("cannot map the spool of a pipe");
}

SpoolHeader::~SpoolHeader() { ::munmap(shared_, size()); }

std::size_t SpoolHeader::size_for(int readers) {
  return (((sizeof(Shared) + (readers * sizeof(Reader))) / kAlignment) + 1) * kAlignment;
}

std::span<SpoolHeader::Reader> SpoolHeader::readers() const {
  return {reinterpret_cast<Reader*>(shared_ + 1), static_cast<std::size_t>(readers_)};
}

SpoolFeeder::SpoolFeeder(Fd source, int readers)
    : source_(std::move(source)),
      spool_(make_spool(readers)),
      stop_signal_(::eventfd(0, EFD_CLOEXEC)),
      header_(spool_.get(), readers),
      thread_([this](const std::stop_token& stop) { feed(stop); }) {}

std::string SpoolFeeder::path() const {
  return fmt::format("/proc/{}/fd/{}", ::getpid(), spool_.get());
}

void SpoolFeeder::feed(const std::stop_token& stop) {
  set_up_thread("spool");
  SpoolHeader::Shared& shared = header_.shared();
  const std::stop_callback wake(stop, [&] {
    ::eventfd_write(stop_signal_.get(), 1);
    ring(shared.demand_bell);
  });

  std::vector<char> buffer(kCopyBytes);
  while (shared.end.load() == 0 && await_demand(stop)) {
    std::array watched = {pollfd{source_.get(), POLLIN, 0}, pollfd{stop_signal_.get(), POLLIN, 0}};
    ::poll(watched.data(), watched.size(), -1);
    if (watched.front().revents == 0) continue;

    const ssize_t count = ::read(source_.get(), buffer.data(), buffer.size());
    if (count == 0) {
      shared.end.store(kEnded);
    } else if (count < 0) {
      if (errno != EINTR && errno != EAGAIN) shared.end.store(errno);
    } else if (::write(spool_.get(), buffer.data(), count) == count) {
      shared.written += count;
    } else {
      shared.end.store(ENOMEM);
    }
    ring(shared.supply_bell);
  }
}

bool SpoolFeeder::await_demand(const std::stop_token& stop) {
  SpoolHeader::Shared& shared = header_.shared();
  for (;;) {
    const std::uint32_t rings = shared.demand_bell.load();
    if (stop.stop_requested()) return false;
    free_acked_bytes();
    const std::uint64_t wanted = least(header_.readers(), &SpoolHeader::Reader::wanted);
    if (shared.written.load() < wanted + kReadAheadBytes) return true;
    futex_wait(shared.demand_bell, rings, kNever, SharedBy::processes);
  }
}

void SpoolFeeder::free_acked_bytes() {
  // A reader looks one byte back, to see whether a line starts where it resumes.
  const std::uint64_t acked = std::min(least(header_.readers(), &SpoolHeader::Reader::acked),
                                       header_.shared().written.load());
  const std::uint64_t end = (std::max<std::uint64_t>(acked, 1) - 1) / kAlignment * kAlignment;
  if (end <= freed_) return;
  ::fallocate(spool_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              static_cast<off_t>(header_.size() + freed_), static_cast<off_t>(end - freed_));
  freed_ = end;
}

SpoolReader::SpoolReader(int fd, int index, int readers, std::function<void()> on_supply)
    : fd_(fd),
      header_(fd, readers),
      own_(header_.readers()[index]),
      listener_([&bell = header_.shared().supply_bell,
                 on_supply = std::move(on_supply)](const std::stop_token& stop) {
        const std::stop_callback wake(stop, [&] { ring(bell); });
        for (std::uint32_t rings = bell.load(); !stop.stop_requested(); rings = bell.load()) {
          on_supply();
          futex_wait(bell, rings, kNever, SharedBy::processes);
        }
      }) {}

std::optional<std::size_t> SpoolReader::read(std::span<char> into, std::uint64_t offset,
                                             std::string_view name) {
  SpoolHeader::Shared& shared = header_.shared();
  if (offset > own_.wanted.load()) {
    own_.wanted.store(offset);
    ring(shared.demand_bell);
  }
  const std::int32_t end = shared.end.load();  // first, for the last bytes come before it
  const std::uint64_t written = shared.written.load();
  if (offset < written) {
    return read_at(fd_, into.first(std::min(into.size(), written - offset)),
                   header_.size() + offset, name);
  }
  if (end == 0) return std::nullopt;
  if (end == kEnded) return 0;
  errno = end;
  throw_errno(fmt::format("cannot read {}", name));
}

void SpoolReader::release(std::uint64_t offset) {
  own_.acked.store(offset, std::memory_order_release);
}

}  // namespace gale::components
