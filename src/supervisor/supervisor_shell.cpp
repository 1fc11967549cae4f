#include "supervisor/supervisor_shell.hpp"

#include "base/process.hpp"
#include "model/json.hpp"
#include "net/channel.hpp"

namespace gale::supervisor {

/// A worker and its socket. Its exit is told after the last of its messages.
class SupervisorShell::WorkerProcess {
 public:
  using OnMessage = std::function<void(model::FromWorker)>;
  using OnExit = std::function<void(model::WorkerExit)>;

  WorkerProcess(net::EventLoop& loop, const std::vector<std::string>& command, OnMessage on_message,
                OnExit on_exit)
      : WorkerProcess(loop, command, net::socket_pair(), std::move(on_message),
                      std::move(on_exit)) {}

  const ChildProcess& process() const { return process_; }
  void send(const model::ToWorker& message) { channel_.send(to_json(message)); }

 private:
  // A child of the worker's that has inherited the socket must not keep the slot from a restart.
  static constexpr Duration kLastWordsTime = 200ms;

  WorkerProcess(net::EventLoop& loop, const std::vector<std::string>& command,
                std::pair<Fd, Fd> sockets, OnMessage on_message, OnExit on_exit)
      : on_message_(std::move(on_message)),
        on_exit_(std::move(on_exit)),
        process_({command, sockets.second.get(), model::kWorkerVariable, true}),
        channel_({loop, std::move(sockets.first)}, model::kMaxMessageBytes,
                 {.on_frame = [this](std::string_view frame) { on_frame(frame); },
                  .on_end = [this](net::Channel::End how) { on_end(how); }}),
        last_words_(loop, [this] { tell_exit(); }),
        exit_watch_(loop, process_.exit_descriptor(), [this] {
          has_exited_ = true;
          last_words_.set(steady_now() + (has_said_all_ ? Duration() : kLastWordsTime));
        }) {}

  void on_frame(std::string_view frame) {
    try {
      on_message_(model::from_json<model::FromWorker>(frame));
    } catch (const Error& error) {
      on_message_(model::WorkerState{.fault = model::Fault{error.what()}});
      process_.kill();
    }
  }

  void on_end(net::Channel::End how) {
    has_said_all_ = true;
    if (how == net::Channel::End::oversized) process_.kill();
    if (has_exited_) tell_exit();
  }

  void tell_exit() {
    const ChildProcess::Exit exit = process_.wait();
    const OnExit on_exit = std::move(on_exit_);  // which destroys this object
    on_exit({exit.status, exit.signal});
  }

  OnMessage on_message_;
  OnExit on_exit_;
  ChildProcess process_;
  net::Channel channel_;
  net::Timer last_words_;
  net::ReadableWatch exit_watch_;
  bool has_exited_ = false;
  bool has_said_all_ = false;
};

SupervisorShell::SupervisorShell(net::EventLoop& loop, Supervisor::Setup setup,
                                 std::function<void(model::WorkerNews)> to_nimbus)
    : loop_(loop),
      to_nimbus_(std::move(to_nimbus)),
      supervisor_(std::move(setup), *this),
      timer_(loop, [this] { step([&](TimePoint now) { supervisor_.on_tick(now); }); }) {}

SupervisorShell::~SupervisorShell() = default;

void SupervisorShell::assign(std::vector<model::Deployment> deployments) {
  step([&](TimePoint now) { supervisor_.assign(std::move(deployments), now); });
}

void SupervisorShell::order(const std::string& topology_id, const model::Orders& orders) {
  step([&](TimePoint now) { supervisor_.order(topology_id, orders, now); });
}

void SupervisorShell::step(const std::function<void(TimePoint)>& event) {
  event(steady_now());
  timer_.set(supervisor_.deadline());
}

int SupervisorShell::start_worker(int port, const std::vector<std::string>& command) {
  auto worker = std::make_unique<WorkerProcess>(
      loop_, command,
      [this, port](model::FromWorker message) { supervisor_.on_message(port, std::move(message)); },
      [this, port](const model::WorkerExit& exit) {
        workers_.erase(port);
        step([&](TimePoint now) { supervisor_.on_exit(port, exit, now); });
      });
  return (workers_[port] = std::move(worker))->process().pid();
}

void SupervisorShell::send_to_worker(int port, const model::ToWorker& message) {
  workers_.at(port)->send(message);
}

void SupervisorShell::kill_worker(int port) { workers_.at(port)->process().kill(); }

}  // namespace gale::supervisor
