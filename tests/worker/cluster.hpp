#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "gale/topology.hpp"
#include "model/job.hpp"
#include "model/totals.hpp"

namespace gale::test {

/// Runs a topology under the real nimbus and supervisor, on workers that are linked by TCP but live
/// in this process, so that a test shares memory with its tasks and TSan sees them all.
class Cluster {
 public:
  /// If given, links run through a proxy, which cuts each connection after so many bytes.
  using BytesBeforeCut = std::function<std::size_t()>;

  explicit Cluster(const Topology& topology, BytesBeforeCut bytes_before_cut = {});
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster();

  model::Outcome wait();
  void interrupt();
  /// Its tasks close, but it says goodbye to nobody.
  void kill_worker(int index);

  /// As of the call before, until it has ended.
  model::Totals totals();
  /// Waits for the worker to listen.
  int port_of(int index);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

inline model::Outcome run_to_end(const Topology& topology) { return Cluster(topology).wait(); }

}  // namespace gale::test
