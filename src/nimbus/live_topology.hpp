#pragma once

#include <map>
#include <optional>
#include <string>

#include "model/job.hpp"
#include "model/totals.hpp"

namespace gale::nimbus {

/// What nimbus knows of one topology: where it runs, what its workers have said, and its job.
class LiveTopology {
 public:
  explicit LiveTopology(model::Deployment deployment);

  const model::Deployment& deployment() const { return deployment_; }
  const model::TaskTable& tasks() const { return tasks_; }
  model::Job& job() { return job_; }
  const model::Job& job() const { return job_; }

  void reassign(model::AssignmentRecord assignment, TimePoint now);
  /// Returns what an operator should hear of it, if anything. News of an old assignment is ignored.
  std::string on_news(const model::WorkerNews& news, TimePoint now);
  /// Its workers there can no longer be waited for.
  void on_supervisor_lost(const std::string& supervisor);

  /// The workers' orders, if they have changed since the last call.
  std::optional<model::Orders> take_new_orders();
  /// The job has ended, and no worker is left.
  bool is_over() const;
  model::Totals totals() const;
  /// Loads and rates since its spouts opened or, until it has done something, those submitted.
  model::Measurements measurements(TimePoint now) const;
  Duration uptime(TimePoint now) const { return started_at_ ? now - *started_at_ : Duration(); }

 private:
  struct Worker {
    std::size_t index = 0;
    int pid = 0;  // 0 while none runs
    std::optional<model::Endpoint> endpoint;
    std::string fault;
    model::WorkerStats stats;
  };

  void reset_workers();
  std::string on_exit(const model::Slot& slot, Worker& worker, const model::WorkerExit& exit,
                      TimePoint now);
  void retire(Worker& worker);

  model::Deployment deployment_;
  model::TaskTable tasks_;
  model::Job job_;
  std::map<model::Slot, Worker> workers_;
  model::Totals retired_;
  std::optional<TimePoint> started_at_;
  std::optional<model::Orders> sent_orders_;
};

}  // namespace gale::nimbus
