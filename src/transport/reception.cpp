#include "transport/reception.hpp"

namespace gale::transport {
namespace {

constexpr std::size_t kMaxStrangers = 64;

}  // namespace

Reception::Reception(LinkContext& context, const std::string& address, std::size_t peers,
                     Admit admit)
    : context_(context),
      max_callers_(peers + kMaxStrangers),
      admit_(std::move(admit)),
      listener_(context.loop, address, 0,
                [this](net::Socket socket) { greet(std::move(socket)); }) {}

void Reception::greet(net::Socket socket) {
  if (callers_.size() == max_callers_) refuse(callers_.begin());
  const auto caller = callers_.emplace(callers_.end());
  const auto on_frame = [this, caller](std::string_view frame) {
    const auto hello = decode_hello(frame, context_.password);
    if (hello && admit_(*hello, caller->channel)) {
      callers_.erase(caller);
    } else {
      refuse(caller);
    }
  };
  caller->channel = std::make_unique<net::Channel>(
      std::move(socket), kMaxHelloBytes,
      net::Channel::Handlers{on_frame, [this, caller](net::Channel::End) { refuse(caller); }});
}

void Reception::refuse(Callers::iterator caller) {
  callers_.erase(caller);
  context_.on_refusal();
}

void Reception::on_heartbeat_period() {
  for (Caller& caller : callers_) ++caller.periods;
  while (!callers_.empty() && callers_.front().periods > context_.silent_periods) {
    refuse(callers_.begin());
  }
}

}  // namespace gale::transport
