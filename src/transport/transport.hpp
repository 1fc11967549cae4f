#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "engine/fabric.hpp"
#include "transport/link.hpp"
#include "transport/reception.hpp"

namespace gale::transport {

/// Links one worker to all the others of its topology, on a thread of its own. It moves the bytes
/// of lanes and knows nothing of what they mean. Its methods are safe from any thread.
class Transport {
 public:
  struct Setup {
    std::vector<std::string> worker_names;
    std::uint64_t incarnation = 0;
    std::string password;
    /// Both are called on the transport's thread.
    std::function<void()> on_change;
    std::function<void(const std::string& reason)> on_loss;
  };

  /// Must be made before the fabric's executors start, and outlive them.
  Transport(const engine::Plan& plan, engine::Fabric& fabric, Setup setup);
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  ~Transport();

  const model::Endpoint& endpoint() const { return endpoint_; }
  /// By the workers' indices.
  void set_peers(std::map<std::size_t, model::Endpoint> peers);

  /// Whether every link has been up.
  bool ready() const { return links_never_up_.load() == 0; }
  std::uint64_t broken_links() const { return broken_links_.load(); }
  std::uint64_t refused_connections() const { return refused_.value(); }

 private:
  void wake_sender();
  void sweep();
  void on_heartbeat_period();
  void on_loss(bool own, const std::string& reason);
  void send_heartbeats();

  Setup setup_;
  engine::Bell& bell_;
  Duration nap_;
  Duration heartbeat_period_;
  net::EventLoop loop_;
  LinkContext context_;
  std::map<std::size_t, std::unique_ptr<Link>> links_;
  Reception reception_;
  model::Endpoint endpoint_;
  net::Timer nap_timer_;
  bool napping_ = false;
  net::Timer heartbeat_timer_;
  std::uint64_t pressure_version_ = 0;

  std::atomic<bool> sweep_posted_{false};
  std::atomic<std::size_t> links_never_up_;
  std::atomic<std::uint64_t> broken_links_{0};
  Counter refused_;
  std::jthread thread_;
};

}  // namespace gale::transport
