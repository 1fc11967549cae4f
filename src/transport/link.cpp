#include "transport/link.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gale/detail/record.hpp"

namespace gale::transport {
namespace {

using detail::bytes_of;
using detail::load;

constexpr Duration kFirstRedialPause = 5ms;
constexpr Duration kLongestRedialPause = 500ms;

}  // namespace

Link::Link(LinkContext& context, std::uint32_t peer, std::string peer_name)
    : context_(context),
      peer_(peer),
      peer_name_(std::move(peer_name)),
      relay_(context.fabric.link(peer)),
      redial_(context.loop, [this] { dial(); }) {}

void Link::set_endpoint(const model::Endpoint& endpoint) {
  if (endpoint_ == endpoint || endpoint.incarnation < peer_incarnation_) return;
  endpoint_ = endpoint;
  if (attached_ && endpoint.incarnation == peer_incarnation_) return;
  drop("it was restarted");
  redial_pause_ = {};
  if (dials()) redial_.set(steady_now());
}

bool Link::is_current(const Hello& hello) const {
  const std::uint64_t newest = std::max(peer_incarnation_, endpoint_ ? endpoint_->incarnation : 0);
  return hello.from == peer_ && hello.to == context_.self && hello.incarnation >= newest;
}

void Link::say_hello() {
  channel_->send(encode({context_.self, peer_, context_.incarnation}, context_.password));
}

void Link::dial() {
  if (!endpoint_) return;
  dialling_.emplace(context_.loop, endpoint_->address, endpoint_->port, [this](bool connected) {
    connected ? on_connected() : drop("it cannot be reached");
  });
}

void Link::on_connected() {
  net::Channel::Handlers handlers{
      .on_frame =
          [this](std::string_view frame) {
            const auto hello = decode_hello(frame, context_.password);
            hello&& is_current(*hello) ? attach(*hello) : drop("a stranger answered");
          },
      .on_end = [this](net::Channel::End) { drop("it refused the connection"); }};
  channel_ = std::make_unique<net::Channel>(std::move(dialling_).value(), kMaxHelloBytes,
                                            std::move(handlers));
  dialling_.reset();
  say_hello();
}

bool Link::accept(const Hello& hello, std::unique_ptr<net::Channel>& channel) {
  if (dials() || !is_current(hello)) return false;
  drop("it connected again");
  channel_ = std::move(channel);
  say_hello();
  attach(hello);
  return true;
}

void Link::attach(const Hello& hello) {
  if (std::exchange(peer_incarnation_, hello.incarnation) != hello.incarnation) {
    peer_broken_links_ = 0;
  }
  attached_ = true;
  redial_pause_ = {};
  relay_.on_new_connection();
  channel_->reassign(kMaxFrameBytes,
                     {.on_frame =
                          [this](std::string_view frame) {
                            if (on_frame(frame)) return;
                            context_.on_refusal();
                            drop("it sent a malformed frame");
                          },
                      .on_end = [this](net::Channel::End) { drop("the connection closed"); },
                      .on_sent =
                          [this] {
                            if (relay_.is_stalled()) context_.wake_sender();
                          },
                      .on_batch = [this] { relay_.after_batch(); }});
  send_heartbeat();
  context_.wake_sender();
}

bool Link::on_frame(std::string_view frame) {
  if (frame.empty()) return false;
  const std::string_view body = frame.substr(1);
  switch (FrameKind{frame.front()}) {
    case FrameKind::records: return relay_.on_records(body);
    case FrameKind::credits: return relay_.on_credits(body);
    case FrameKind::heartbeat: return on_heartbeat(body);
  }
  return false;
}

bool Link::on_heartbeat(std::string_view frame) {
  if (frame.size() < sizeof(std::uint64_t) || frame.size() % sizeof(std::uint32_t) != 0)
    return false;
  const auto broken_links = load<std::uint64_t>(frame.data());
  if (std::exchange(peer_broken_links_, broken_links) < broken_links) {
    context_.on_loss(false, fmt::format("a link of worker {} broke", peer_name_));
  }

  engine::LoopPressure::Loops congested;
  for (std::size_t at = sizeof broken_links; at < frame.size(); at += sizeof(std::uint32_t)) {
    congested.push_back(load<std::uint32_t>(&frame[at]));
  }
  context_.fabric.loop_pressure().hear(peer_, std::move(congested));
  if (!std::exchange(has_been_up_, true)) context_.on_first_contact();
  return true;
}

void Link::send_heartbeat() {
  if (!attached_) return;
  std::string loops;
  for (const std::uint32_t loop : context_.fabric.loop_pressure().local_complaints()) {
    loops += bytes_of(loop);
  }
  channel_->queue({bytes_of(FrameKind::heartbeat), bytes_of(context_.broken_links), loops});
  channel_->flush();
}

std::size_t Link::pump() {
  if (!attached_) return 0;
  const std::size_t bytes = relay_.pump(*channel_);
  channel_->flush();
  return bytes;
}

void Link::on_heartbeat_period() {
  if (!channel_ && !dialling_) return;
  send_heartbeat();
  const std::uint64_t bytes = channel_ ? channel_->received_bytes() : 0;
  silent_periods_ = std::exchange(bytes_at_last_period_, bytes) == bytes ? silent_periods_ + 1 : 0;
  if (silent_periods_ >= context_.silent_periods) drop("it went silent");
}

void Link::drop(std::string_view cause) {
  channel_.reset();
  dialling_.reset();
  bytes_at_last_period_ = 0;
  silent_periods_ = 0;
  if (dials()) {
    redial_.set(steady_now() + redial_pause_);
    redial_pause_ = std::clamp(redial_pause_ * 2, kFirstRedialPause, kLongestRedialPause);
  }
  if (!std::exchange(attached_, false)) return;
  context_.fabric.loop_pressure().hear(peer_, {});
  ++context_.broken_links;
  context_.on_loss(true, fmt::format("worker {}: {}", peer_name_, cause));
}

}  // namespace gale::transport
