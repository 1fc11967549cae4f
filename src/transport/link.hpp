#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "model/messages.hpp"
#include "net/channel.hpp"
#include "transport/lane_relay.hpp"
#include "transport/wire.hpp"

namespace gale::transport {

/// What the links of one worker share, and how they reach the rest of it.
struct LinkContext {
  net::EventLoop& loop;
  engine::Fabric& fabric;
  std::uint32_t self;
  std::uint64_t incarnation;
  std::string password;
  /// A link is broken when this many heartbeat periods have brought nothing.
  int silent_periods;
  std::uint64_t broken_links = 0;

  std::function<void()> wake_sender;
  std::function<void()> on_first_contact;
  /// A link of this worker, or of one that it hears from, has broken.
  std::function<void(bool own, const std::string& reason)> on_loss;
  std::function<void()> on_refusal;
};

/// This worker's connection to one other, through breaks and restarts. The lower index dials.
class Link {
 public:
  Link(LinkContext& context, std::uint32_t peer, std::string peer_name);

  void set_endpoint(const model::Endpoint& endpoint);
  /// Takes over a connection that has said `hello`, unless that is from a former incarnation.
  bool accept(const Hello& hello, std::unique_ptr<net::Channel>& channel);

  /// Sends what has gathered. Returns the number of bytes of records.
  std::size_t pump();
  void send_heartbeat();
  /// Silence is counted in these calls, so a process that was suspended judges nobody.
  void on_heartbeat_period();

  bool has_been_up() const { return has_been_up_; }

 private:
  bool dials() const { return context_.self < peer_; }
  bool is_current(const Hello& hello) const;
  void say_hello();
  void dial();
  void on_connected();
  void attach(const Hello& hello);
  bool on_frame(std::string_view frame);
  bool on_heartbeat(std::string_view frame);
  void drop(std::string_view cause);

  LinkContext& context_;
  std::uint32_t peer_;
  std::string peer_name_;
  LaneRelay relay_;

  std::optional<model::Endpoint> endpoint_;
  std::optional<net::Socket> dialling_;
  net::Timer redial_;
  Duration redial_pause_{};

  std::unique_ptr<net::Channel> channel_;
  bool attached_ = false;  // past the hellos
  bool has_been_up_ = false;
  std::uint64_t bytes_at_last_period_ = 0;
  int silent_periods_ = 0;

  std::uint64_t peer_incarnation_ = 0;
  std::uint64_t peer_broken_links_ = 0;
};

}  // namespace gale::transport
