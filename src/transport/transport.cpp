#include "transport/transport.hpp"

#include "base/system.hpp"

namespace gale::transport {
namespace {

constexpr const char* kLoopback = "127.0.0.1";
constexpr int kHeartbeatsPerTimeout = 6;
// The bell counts records, which the transport does not look into.
constexpr std::size_t kSmallRecordBytes = 40;

}  // namespace

Transport::Transport(const engine::Plan& plan, engine::Fabric& fabric, Setup setup)
    : setup_(std::move(setup)),
      bell_(fabric.transport_bell()),
      nap_(plan.settings().nap),
      heartbeat_period_(plan.settings().link_timeout / kHeartbeatsPerTimeout),
      context_{.loop = loop_,
               .fabric = fabric,
               .self = static_cast<std::uint32_t>(plan.self()),
               .incarnation = setup_.incarnation,
               .password = setup_.password,
               .silent_periods = kHeartbeatsPerTimeout,
               .wake_sender = [this] { wake_sender(); },
               .on_first_contact =
                   [this] {
                     --links_never_up_;
                     setup_.on_change();
                   },
               .on_loss = std::bind_front(&Transport::on_loss, this),
               .on_refusal = [this] { refused_.add(); }},
      reception_(context_, kLoopback, plan.workers(),
                 [this](const Hello& hello, std::unique_ptr<net::Channel>& channel) {
                   const auto link = links_.find(hello.from);
                   return link != links_.end() && link->second->accept(hello, channel);
                 }),
      endpoint_{kLoopback, reception_.port(), setup_.incarnation},
      nap_timer_(loop_,
                 [this] {
                   napping_ = false;
                   sweep();
                 }),
      heartbeat_timer_(loop_, [this] { on_heartbeat_period(); }),
      links_never_up_(plan.workers() - 1) {
  for (std::uint32_t peer = 0; peer < plan.workers(); ++peer) {
    if (peer == plan.self()) continue;
    links_[peer] = std::make_unique<Link>(context_, peer, setup_.worker_names.at(peer));
  }
  bell_.set_waker([this] { wake_sender(); });
  on_heartbeat_period();
  thread_ = std::jthread([this] {
    set_up_thread("transport");
    loop_.run();
  });
}

Transport::~Transport() { loop_.stop(); }

void Transport::set_peers(std::map<std::size_t, model::Endpoint> peers) {
  loop_.post([this, peers = std::move(peers)] {
    for (const auto& [peer, link] : links_) {
      if (const auto known = peers.find(peer); known != peers.end())
        link->set_endpoint(known->second);
    }
  });
}

void Transport::wake_sender() {
  if (sweep_posted_.exchange(true)) return;
  loop_.post([this] {
    sweep_posted_.store(false);
    sweep();
  });
}

// It always sleeps after a sweep, however full that was: a send costs microseconds, so small ones
// in a tight loop would take a core from the tasks.
void Transport::sweep() {
  bell_.rise();
  const std::uint64_t version = context_.fabric.loop_pressure().version();
  if (std::exchange(pressure_version_, version) != version) send_heartbeats();

  std::size_t bytes = 0;
  for (const auto& [peer, link] : links_) bytes += link->pump();

  const TimePoint now = steady_now();
  bell_.note_records(bytes / kSmallRecordBytes, now);
  if (!bell_.doze()) return wake_sender();
  const TimePoint wake_time = bell_.wake_time(kNever, now, nap_);
  if (wake_time != kNever && !std::exchange(napping_, true)) nap_timer_.set(wake_time);
}

void Transport::on_heartbeat_period() {
  heartbeat_timer_.set(steady_now() + heartbeat_period_);
  reception_.on_heartbeat_period();
  for (const auto& [peer, link] : links_) link->on_heartbeat_period();
}

void Transport::on_loss(bool own, const std::string& reason) {
  setup_.on_loss(reason);
  if (!own) return;
  broken_links_.store(context_.broken_links);
  send_heartbeats();
  setup_.on_change();
}

void Transport::send_heartbeats() {
  for (const auto& [peer, link] : links_) link->send_heartbeat();
}

}  // namespace gale::transport
