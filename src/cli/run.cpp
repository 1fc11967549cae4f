#include "cli/run.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <numeric>

#include "base/log.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "cli/drawing.hpp"
#include "components/input_files.hpp"
#include "model/report.hpp"
#include "model/validation.hpp"
#include "net/interrupts.hpp"
#include "nimbus/configured_scheduler.hpp"
#include "nimbus/nimbus.hpp"
#include "scheduler/from_spec.hpp"
#include "scheduler/plan_format.hpp"
#include "supervisor/supervisor_shell.hpp"

namespace gale::cli {
namespace {

constexpr int kFirstPort = 6700;
constexpr int kMostFailedRounds = 3;
// Progress comes often at first, and less so in a job that runs for hours.
constexpr Duration kLeastProgressPeriod = 500ms;
constexpr Duration kMostProgressPeriod = 30s;

/// With a slot for every worker that any scheduler could want.
model::SupervisorInfo local_supervisor(const model::TopologySpec& topology) {
  std::vector<int> ports(model::TaskTable(topology).executors().size());
  std::iota(ports.begin(), ports.end(), kFirstPort);
  return {"local", "localhost", std::move(ports)};
}

/// A topology's settings may hold passwords, and a file is passed around.
void save_snapshot(scheduler::Snapshot snapshot, const Fd& file, const std::string& path) {
  snapshot.config = scheduler::scheduling_keys_of(snapshot.config);
  for (auto& [id, topology] : snapshot.topologies) {
    topology.config = scheduler::scheduling_keys_of(topology.config);
    for (auto& component : topology.components)
      component.config = scheduler::scheduling_keys_of(component.config);
  }
  static_cast<void>(::ftruncate(file.get(), 0) == 0);  // a pipe has nothing to cut
  write_all(file.get(), write_snapshot(snapshot) + "\n", fmt::format("'{}'", path));
}

model::Measurements load_measurements(const std::string& path, const model::TopologySpec& spec) {
  const scheduler::Snapshot snapshot = load_snapshot(path);
  for (const auto& [id, topology] : snapshot.topologies) {
    if ((topology.name.empty() ? id : topology.name) == spec.name) return measurements_in(topology);
  }
  throw Error(fmt::format("'{}' has no topology named '{}'", path, spec.name));
}

/// Joins the two state machines by a queue, where a cluster has sockets.
class EmbeddedCluster final : private nimbus::Nimbus::Ports {
 public:
  /// The topology's settings are the cluster's too.
  EmbeddedCluster(model::Submission submission, std::string save_path)
      : save_path_(std::move(save_path)),
        save_file_(save_path_.empty() ? Fd() : Fd::open(save_path_, O_WRONLY | O_CREAT)),
        scheduler_name_(nimbus::scheduler_name(submission.topology.config)),
        store_(store::open_sqlite(store::kInMemory)),
        nimbus_(*store_, submission.topology.config,
                nimbus::configured_scheduler(submission.topology.config), *this),
        nimbus_timer_(loop_, [this] { step([&](TimePoint now) { nimbus_.on_tick(now); }); }),
        progress_timer_(loop_, [this] { show_progress(); }),
        interrupts_(
            loop_,
            [this](int status) {
              step([&](TimePoint now) { nimbus_.interrupt(id_, status, now); });
            },
            [this](int status) { leave(status); }),
        supervisor_(loop_, {local_supervisor(submission.topology), random_token()},
                    [this](const model::WorkerNews& news) {
                      loop_.post([this, news] { on_news(news); });
                    }) {
    nimbus_.on_supervisor_joined(local_supervisor(submission.topology), start_);
    id_ = nimbus_.submit(std::move(submission), std::time(nullptr), start_);
    nimbus_timer_.set(nimbus_.deadline());
  }

  int run() {
    loop_.run();
    return exit_status_;
  }

 private:
  void step(const std::function<void(TimePoint)>& event) {
    event(steady_now());
    nimbus_timer_.set(nimbus_.deadline());
  }

  void on_news(const model::WorkerNews& news) {
    // As after `| head`: a new worker would only find the same.
    const auto* exit = std::get_if<model::WorkerExit>(&news.news);
    if (exit != nullptr && exit->signal == SIGPIPE && has_lost_its_reader(STDOUT_FILENO)) {
      return leave(128 + SIGPIPE);
    }
    step([&](TimePoint now) { nimbus_.on_news(news, now); });
  }

  void assign(const std::string& /*supervisor*/,
              std::vector<model::Deployment> deployments) override {
    supervisor_.assign(std::move(deployments));
  }

  void order(const std::string& /*supervisor*/, const std::string& topology_id,
             const model::Orders& orders) override {
    supervisor_.order(topology_id, orders);
  }

  void on_placed(const std::string& topology_id, const scheduler::Snapshot& snapshot,
                 const scheduler::Decision& decision) override {
    const scheduler::Cluster cluster(snapshot);
    const auto shape = std::ranges::find(cluster.shapes(), topology_id, &scheduler::Shape::id);
    log::block("gale: " + draw_topology(cluster, *shape, decision, scheduler_name_));
    if (!std::exchange(is_placed_, true)) progress_timer_.set(steady_now() + kLeastProgressPeriod);
  }

  // This cluster will never grow, so there is nothing to wait for.
  void on_unplaced(const std::string& /*topology_id*/, const std::string& reason) override {
    log::error(fmt::format("the {} scheduler cannot place the topology on this machine: {}",
                           scheduler_name_, reason));
    leave(1);
  }

  void on_round_failed(const std::string& reason) override {
    if (is_placed_ ||
        (nimbus::is_program(scheduler_name_) && ++failed_rounds_ < kMostFailedRounds)) {
      return log::warn("a scheduling round failed: " + reason);
    }
    log::error("cannot schedule the topology: " + reason);
    leave(1);
  }

  void on_notice(const std::string& notice) override { log::info(notice); }

  void on_ended(const nimbus::LiveTopology& topology, TimePoint now) override {
    if (save_file_) save_snapshot(nimbus_.snapshot(now), save_file_, save_path_);
    if (topology.job().has_started()) {
      log::block(format_summary(topology.deployment().submission.topology, topology.totals(),
                                steady_now() - start_));
    }
    const model::Outcome outcome = topology.job().outcome().value_or(model::Outcome());
    if (!outcome.message.empty()) log::error(outcome.message);
    leave(outcome.exit_status);
  }

  void show_progress() {
    const nimbus::LiveTopology* topology = nimbus_.find(id_);
    if (topology == nullptr) return;
    const TimePoint now = steady_now();
    model::Totals totals = topology->totals();
    log::info(fmt::format("{:5.1f} s  {}", to_seconds(now - start_),
                          format_progress(topology->deployment().submission.topology, totals,
                                          shown_, now - shown_at_)));
    shown_ = std::move(totals);
    shown_at_ = now;
    progress_timer_.set(now +
                        std::clamp((now - start_) / 5, kLeastProgressPeriod, kMostProgressPeriod));
  }

  void leave(int exit_status) {
    exit_status_ = exit_status;
    loop_.stop();
  }

  TimePoint start_ = steady_now();
  std::string save_path_;
  Fd save_file_;  // opened first, so that a wrong path costs no run
  std::string scheduler_name_;
  bool is_placed_ = false;
  int failed_rounds_ = 0;
  net::EventLoop loop_;
  std::unique_ptr<store::Store> store_;
  nimbus::Nimbus nimbus_;
  net::Timer nimbus_timer_;
  net::Timer progress_timer_;
  net::Interrupts interrupts_;
  supervisor::SupervisorShell supervisor_;
  std::string id_;
  model::Totals shown_;
  TimePoint shown_at_ = start_;
  int exit_status_ = 0;
};

}  // namespace

int run(const RunOptions& options) {
  const Config overrides = options.settings.parse();
  const model::TopologySpec topology = model::resolve(describe(options.command), overrides);
  const components::InputFiles files(topology);
  model::Submission submission{topology, overrides, options.command, files.locations()};
  if (!options.measured.empty())
    submission.measured = load_measurements(options.measured, topology);
  return EmbeddedCluster(std::move(submission), options.save).run();
}

}  // namespace gale::cli
