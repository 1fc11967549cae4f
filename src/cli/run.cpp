#include "cli/run.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <ctime>
#include <numeric>

#include "base/log.hpp"
#include "base/system.hpp"
#include "base/text.hpp"
#include "cli/describe.hpp"
#include "components/input_files.hpp"
#include "model/json.hpp"
#include "model/report.hpp"
#include "model/settings.hpp"
#include "model/validation.hpp"
#include "net/interrupts.hpp"
#include "nimbus/nimbus.hpp"
#include "supervisor/supervisor_shell.hpp"

namespace gale::cli {
namespace {

constexpr int kFirstPort = 6700;
// Progress comes often at first, and less so in a job that runs for hours.
constexpr Duration kLeastProgressPeriod = 500ms;
constexpr Duration kMostProgressPeriod = 30s;

Config parse_settings(const std::vector<std::string>& settings) {
  Config config;
  for (const std::string& setting : settings) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string::npos || equals == 0) {
      throw Error(fmt::format("-c takes key=value, not '{}'", setting));
    }
    config.set(setting.substr(0, equals), model::value_from_argument(setting.substr(equals + 1)));
  }
  return config;
}

model::SupervisorInfo local_supervisor(const model::TopologySpec& topology) {
  std::vector<int> ports(model::settings_of(topology.config).workers);
  std::iota(ports.begin(), ports.end(), kFirstPort);
  return {"local", "localhost", std::move(ports)};
}

/// Joins the two state machines by a queue, where a cluster has sockets.
class EmbeddedCluster final : private nimbus::Nimbus::Ports {
 public:
  explicit EmbeddedCluster(model::Submission submission)
      : store_(store::open_sqlite(store::kInMemory)),
        nimbus_(*store_, scheduler::schedule_storm, *this),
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
    progress_timer_.set(start_ + kLeastProgressPeriod);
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

  void on_placed(const model::Deployment& deployment) override {
    const model::TopologySpec& topology = deployment.submission.topology;
    log::info(fmt::format("placement of {}, with executors as ranges of task ids:", topology.name));
    log::block(format_placement(topology, deployment.assignment.workers));
  }

  void on_notice(const std::string& /*topology_id*/, const std::string& notice) override {
    log::info(notice);
  }

  void on_ended(const nimbus::LiveTopology& topology) override {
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
  const Config overrides = parse_settings(options.settings);
  const model::TopologySpec topology = model::resolve(describe(options.command), overrides);
  const components::InputFiles files(topology);
  return EmbeddedCluster({topology, overrides, options.command, files.locations()}).run();
}

}  // namespace gale::cli
