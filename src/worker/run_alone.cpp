#include <cstdlib>

#include "base/log.hpp"
#include "components/input_files.hpp"
#include "model/job.hpp"
#include "model/report.hpp"
#include "model/validation.hpp"
#include "net/interrupts.hpp"
#include "worker/roles.hpp"
#include "worker/worker.hpp"

namespace gale::worker {
namespace {

class LoneRun {
 public:
  explicit LoneRun(const model::Blueprint& blueprint)
      : topology_(model::resolve(blueprint.spec, {})),
        files_(topology_),
        job_(topology_, 1),
        timer_(loop_, [this] { step([&](TimePoint now) { job_.on_tick(now); }); }),
        interrupts_(
            loop_,
            [this](int status) { step([&](TimePoint now) { job_.interrupt(status, now); }); },
            [](int status) { std::_Exit(status); }),
        worker_(loop_, blueprint, topology_, files_.locations(),
                {.on_state =
                     [this](const model::WorkerState& state) {
                       step([&](TimePoint now) { job_.on_state(0, state, now); });
                     },
                 .on_stopped = [this](const std::string& stuck) { on_stopped(stuck); }}) {}

  int run() {
    loop_.run();
    return conclude();
  }

 private:
  void step(const std::function<void(TimePoint)>& event) {
    event(steady_now());
    timer_.set(job_.deadline());
    const model::Directive& directive = job_.directive();
    if (std::exchange(ordered_, directive) != directive) worker_.obey({directive});
  }

  void on_stopped(const std::string& stuck) {
    // There is no supervisor to start this process again.
    if (const auto& fault = worker_.state().fault) job_.end({1, fault->message});
    if (stuck.empty()) return loop_.stop();
    log::warn(stuck);
    job_.end({1, "a task was stuck"});
    std::_Exit(conclude());
  }

  int conclude() {
    model::Totals totals;
    totals.add(topology_, model::TaskTable(topology_), worker_.stats());
    const model::Outcome outcome = job_.outcome().value_or(model::Outcome());
    if (job_.has_started()) log::block(format_summary(topology_, totals, steady_now() - start_));
    if (!outcome.message.empty()) log::error(outcome.message);
    return outcome.exit_status;
  }

  TimePoint start_ = steady_now();
  model::TopologySpec topology_;
  components::InputFiles files_;
  model::Job job_;
  model::Directive ordered_;
  net::EventLoop loop_;
  net::Timer timer_;
  net::Interrupts interrupts_;
  Worker worker_;
};

}  // namespace

int run_alone(const model::Blueprint& blueprint) { return LoneRun(blueprint).run(); }

}  // namespace gale::worker
