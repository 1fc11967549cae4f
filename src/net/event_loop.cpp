#include "net/event_loop.hpp"

#include <fcntl.h>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>

#include "base/clock.hpp"
#include "net/asio_loop.hpp"

namespace gale::net {

EventLoop::EventLoop() : impl_(std::make_unique<Impl>()) {}
EventLoop::~EventLoop() = default;

void EventLoop::run() {
  const auto keep_running = asio::make_work_guard(impl_->context);
  impl_->context.run();
  impl_->context.restart();
}

void EventLoop::stop() { impl_->context.stop(); }

void EventLoop::post(std::function<void()> handler) {
  asio::post(impl_->context, std::move(handler));
}

struct Timer::Impl {
  asio::steady_timer timer;
  std::function<void()> on_due;
  std::uint64_t settings = 0;  // tells a wait that expired just before it was replaced
};

Timer::Timer(EventLoop& loop, std::function<void()> on_due)
    : impl_(std::make_shared<Impl>(
          Impl{asio::steady_timer(loop.impl().context), std::move(on_due)})) {}

void Timer::set(TimePoint deadline) {
  const std::uint64_t setting = ++impl_->settings;
  impl_->timer.expires_at(deadline);
  if (deadline == kNever) return;
  impl_->timer.async_wait(while_alive(impl_, [setting](Impl& self, const ErrorCode&) {
    if (setting == self.settings) self.on_due();
  }));
}

struct Signals::Impl : std::enable_shared_from_this<Impl> {
  Impl(EventLoop& loop, std::function<void(int)> handler)
      : signals(loop.impl().context), on_signal(std::move(handler)) {}

  void await() {
    signals.async_wait(
        while_alive(shared_from_this(), [](Impl& self, const ErrorCode& error, int number) {
          if (error) return;
          self.await();
          self.on_signal(number);
        }));
  }

  asio::signal_set signals;
  std::function<void(int)> on_signal;
};

Signals::Signals(EventLoop& loop, std::initializer_list<int> numbers,
                 std::function<void(int)> on_signal)
    : impl_(std::make_shared<Impl>(loop, std::move(on_signal))) {
  for (const int number : numbers) impl_->signals.add(number);
  impl_->await();
}

struct ReadableWatch::Impl {
  asio::posix::stream_descriptor descriptor;
};

ReadableWatch::ReadableWatch(EventLoop& loop, int fd, std::function<void()> on_readable)
    : impl_(std::make_shared<Impl>(Impl{{loop.impl().context, ::fcntl(fd, F_DUPFD_CLOEXEC, 0)}})) {
  impl_->descriptor.async_wait(asio::posix::descriptor_base::wait_read,
                               while_alive(impl_, [handler = std::move(on_readable)](
                                                      Impl&, const ErrorCode&) { handler(); }));
}

}  // namespace gale::net
