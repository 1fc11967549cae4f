#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "scheduler/cluster.hpp"

namespace gale::scheduler {

/// CPU, memory, then the named resources, in whole thousandths so that sums are exact.
struct Resources {
  static constexpr std::size_t kCpu = 0;
  static constexpr std::size_t kMemory = 1;
  static constexpr std::size_t kMaxKinds = 12;
  static constexpr double kUnit = 1000;

  void add(const Resources& other, std::int64_t times = 1) {
    for (std::size_t kind = 0; kind < kMaxKinds; ++kind)
      amounts[kind] += other.amounts[kind] * times;
  }
  bool covers(const Resources& demand) const;
  std::int64_t& operator[](std::size_t kind) { return amounts[kind]; }
  std::int64_t operator[](std::size_t kind) const { return amounts[kind]; }
  auto operator<=>(const Resources&) const = default;

  std::array<std::int64_t, kMaxKinds> amounts{};
};

std::int64_t thousandths(double amount);

/// What a topology's executors demand of their supervisors and workers.
struct Demands {
  struct Part {
    Resources resources;
    std::int64_t heap = 0;
  };

  std::vector<Part> parts;
  std::int64_t max_heap = INT64_MAX;
  std::int64_t least_worker_cpu = 0;
  /// Whether there is anything to check at all.
  bool any = false;
};

/// What each supervisor has left, after the workers that it has been told of.
class ResourceBook {
 public:
  /// Storm gives an executor that declares nothing a tenth of a core and 128 MB.
  enum class Defaults : std::uint8_t { storms, none };

  /// Starts with the cluster's present workers. Throws `Error` if there are too many kinds.
  ResourceBook(const Cluster& cluster, Defaults defaults);

  std::size_t kinds() const { return names_.size(); }
  const Demands& demands(const Shape& shape) const { return demands_[shape.index]; }
  const std::vector<Resources>& room() const { return room_; }
  const Resources& total_capacity() const { return total_capacity_; }
  Resources capacity_of(const Supervisor& supervisor) const;
  /// Both are without shared memory.
  Resources whole_demand(const Shape& shape) const;
  Resources demand_of(const Shape& shape, const std::vector<std::size_t>& executors) const;

  /// Takes a topology's workers into the book, or out of it.
  void charge(const Shape& shape) { adjust(shape, 1); }
  void refund(const Shape& shape) { adjust(shape, -1); }

  /// "400 CPU and 1024 MB of memory"
  std::string describe(const Resources& resources) const;

 private:
  void collect_names();
  Demands demands_of(const Shape& shape, Defaults defaults) const;
  std::size_t kind_of(const std::string& name) const;
  void adjust(const Shape& shape, int sign);

  const Cluster& cluster_;
  std::vector<std::string> names_ = {"CPU", "MB of memory"};
  std::vector<Demands> demands_;
  std::vector<Resources> room_;
  Resources total_capacity_;
};

}  // namespace gale::scheduler
