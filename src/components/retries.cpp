#include "components/retries.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gale/components.hpp"
#include "model/settings.hpp"

namespace gale::components {
namespace {

constexpr int kMostDoublings = 7;
constexpr Duration kWarningPeriod = 10s;

}  // namespace

Retries::Retries(Context& context, std::function<std::string(MessageId)> describe)
    : context_(context),
      describe_(std::move(describe)),
      limit_(model::settings_of(context.config()).retry_limit),
      first_delay_(model::settings_of(context.config()).retry_delay) {}

void Retries::on_fail(MessageId id, const Failure& why) {
  Failing& failing = failing_[id];
  Duration delay{};
  if (why.cause != Failure::Cause::link_lost) {
    if (++failing.failures >= limit_ && !at_limit(id, failing, why)) return;
    if (failing.failures > 0) {
      delay = first_delay_ * (1 << std::min<std::int64_t>(failing.failures - 1, kMostDoublings));
    }
  }
  due_.emplace(context_.now() + delay, id);
}

bool Retries::at_limit(MessageId id, Failing& failing, const Failure& why) {
  if (!failing.dead_reason && context_.subscribed(kDeadLetters)) {
    failing = {.failures = 0, .dead_reason = to_string(why)};
    context_.counter("dead letters").add();
    return true;
  }

  const auto story = [&] {
    return fmt::format("{} failed {} times{}, last because {}", describe_(id), failing.failures,
                       failing.dead_reason ? " as a dead letter" : "", to_string(why));
  };
  if (context_.bounded()) {
    const std::string remedy =
        fmt::format(". To go on without it, subscribe to the stream '{}'", kDeadLetters);
    if (!std::exchange(gave_up_, true))
      context_.stop_job(story() + (failing.dead_reason ? "" : remedy));
    return false;
  }
  if (context_.now() >= next_warning_) {
    next_warning_ = context_.now() + kWarningPeriod;
    context_.log().warn(story() + "; still retrying");
  }
  return true;
}

std::optional<Retries::Replay> Retries::take_due() {
  if (due_.empty() || due_.begin()->first > context_.now()) return std::nullopt;
  const MessageId id = due_.extract(due_.begin()).mapped();
  return Replay{id, failing_.at(id).dead_reason};
}

std::optional<Duration> Retries::wait() const {
  if (due_.empty()) return std::nullopt;
  return due_.begin()->first - context_.now();
}

}  // namespace gale::components
