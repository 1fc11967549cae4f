#include "worker/cluster.hpp"

#include <future>
#include <numeric>

#include "base/error.hpp"
#include "components/input_files.hpp"
#include "model/validation.hpp"
#include "nimbus/nimbus.hpp"
#include "scheduler/schedulers.hpp"
#include "supervisor/supervisor.hpp"
#include "support/expect.hpp"
#include "worker/cutting_proxy.hpp"
#include "worker/worker.hpp"

namespace gale::test {
namespace {

// A slot's port is its worker's index.
model::SupervisorInfo supervisor_info() {
  std::vector<int> ports(8);
  std::iota(ports.begin(), ports.end(), 0);
  return {"test", "host", ports};
}

}  // namespace

class Cluster::Impl final : nimbus::Nimbus::Ports, supervisor::Supervisor::Ports {
 public:
  Impl(const Topology& topology, BytesBeforeCut bytes_before_cut)
      : blueprint_(topology.blueprint()),
        spec_(model::resolve(blueprint_.spec, {})),
        files_(spec_),
        bytes_before_cut_(std::move(bytes_before_cut)),
        thread_([this] { loop_.run(); }) {
    step([this] {
      nimbus_.on_supervisor_joined(supervisor_info(), steady_now());
      id_ = nimbus_.submit({.topology = spec_, .files = files_.locations()}, 0, steady_now());
    });
  }
  Impl(const Impl&) = delete;
  Impl& operator=(const Impl&) = delete;
  ~Impl() override { loop_.stop(); }

  model::Outcome wait() { return outcome_.get_future().get(); }

  void interrupt() {
    step([this] { nimbus_.interrupt(id_, 130, steady_now()); });
  }

  void kill_worker(int port) override {
    step([this, port] { end_worker(port, {.signal = 9}); });
  }

  model::Totals totals() {
    return ask([this] {
      for (const auto& [port, worker] : workers_) supervisor_.on_message(port, worker->stats());
      const nimbus::LiveTopology* topology = nimbus_.find(id_);
      return topology != nullptr ? topology->totals() : final_totals_;
    });
  }

  int port_of(int index) {
    return ask([&] { return workers_.contains(index) ? workers_[index]->endpoint().port : 0; });
  }

 private:
  template <class Question>
  std::invoke_result_t<Question> ask(const Question& question) {
    const auto task =
        std::make_shared<std::packaged_task<std::invoke_result_t<Question>()>>(question);
    auto answer = task->get_future();
    loop_.post([task] { (*task)(); });
    return answer.get();
  }

  void step(std::function<void()> event) {
    loop_.post([this, event = std::move(event)] {
      event();
      timer_.set(std::min(nimbus_.deadline(), supervisor_.deadline()));
    });
  }

  void assign(const std::string& /*supervisor*/,
              std::vector<model::Deployment> deployments) override {
    supervisor_.assign(std::move(deployments), steady_now());
  }
  void order(const std::string& /*supervisor*/, const std::string& id,
             const model::Orders& orders) override {
    supervisor_.order(id, orders, steady_now());
  }
  void on_placed(const std::string& /*id*/, const scheduler::Snapshot& /*snapshot*/,
                 const scheduler::Decision& /*decision*/) override {}
  void on_unplaced(const std::string& /*id*/, const std::string& reason) override {
    outcome_.set_value({-1, reason});
  }
  void on_round_failed(const std::string& reason) override { outcome_.set_value({-1, reason}); }
  void on_notice(const std::string& /*notice*/) override {}
  void on_ended(const nimbus::LiveTopology& topology, TimePoint /*now*/) override {
    final_totals_ = topology.totals();
    outcome_.set_value(topology.job().outcome().value_or(model::Outcome{-1}));
  }

  int start_worker(int /*port*/, const std::vector<std::string>& /*command*/) override { return 1; }

  void send_to_worker(int port, const model::ToWorker& message) override {
    if (const auto* orders = std::get_if<model::Orders>(&message))
      return workers_.at(port)->obey(*orders);

    workers_[port] = std::make_unique<worker::Worker>(
        loop_, blueprint_, std::get<model::Launch>(message),
        worker::Worker::Handlers{
            [this, port](const model::WorkerState& state) { supervisor_.on_message(port, state); },
            [this, port](const std::string& stuck) {
              check(stuck.empty(), "a test's tasks stop");
              step([this, port] {
                end_worker(port, {.status = workers_.at(port)->state().fault ? 1 : 0});
              });
            }});
    model::Endpoint endpoint = workers_[port]->endpoint();
    if (bytes_before_cut_)
      endpoint.port = proxies_.emplace_back(loop_, endpoint.port, bytes_before_cut_).port();
    supervisor_.on_message(port, endpoint);
  }

  void send_to_nimbus(model::WorkerNews news) override {
    step([this, news = std::move(news)] { nimbus_.on_news(news, steady_now()); });
  }

  void end_worker(int port, const model::WorkerExit& exit) {
    if (!workers_.contains(port)) return;
    supervisor_.on_message(port, workers_[port]->stats());
    workers_.erase(port);
    supervisor_.on_exit(port, exit, steady_now());
  }

  const model::Blueprint& blueprint_;
  model::TopologySpec spec_;
  components::InputFiles files_;
  BytesBeforeCut bytes_before_cut_;
  net::EventLoop loop_;
  std::unique_ptr<store::Store> store_ = store::open_sqlite(store::kInMemory);
  nimbus::Nimbus nimbus_{*store_, {}, scheduler::schedule_storm, *this};
  supervisor::Supervisor supervisor_{{supervisor_info(), "secret"}, *this};
  net::Timer timer_{loop_, [this] {
                      step([this] {
                        nimbus_.on_tick(steady_now());
                        supervisor_.on_tick(steady_now());
                      });
                    }};
  std::list<CuttingProxy> proxies_;
  std::map<int, std::unique_ptr<worker::Worker>> workers_;
  std::string id_;
  std::promise<model::Outcome> outcome_;
  model::Totals final_totals_;
  std::jthread thread_;
};

Cluster::Cluster(const Topology& topology, BytesBeforeCut bytes_before_cut)
    : impl_(std::make_unique<Impl>(topology, std::move(bytes_before_cut))) {}

Cluster::~Cluster() = default;

model::Outcome Cluster::wait() { return impl_->wait(); }
void Cluster::interrupt() { impl_->interrupt(); }
void Cluster::kill_worker(int index) { impl_->kill_worker(index); }
model::Totals Cluster::totals() { return impl_->totals(); }

int Cluster::port_of(int index) {
  check(eventually([&] { return impl_->port_of(index) != 0; }), "the worker listens");
  return impl_->port_of(index);
}

}  // namespace gale::test
