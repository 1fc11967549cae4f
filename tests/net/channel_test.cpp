#include "net/channel.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <optional>
#include <vector>

#include "base/clock.hpp"
#include "support/expect.hpp"

namespace gale::net {
namespace {

using End = Channel::End;
using namespace std::string_literals;

struct Received {
  std::vector<std::string> frames;
  End end = End::closed;
};

Received receive(std::string_view bytes, std::size_t limit) {
  auto [near, far] = socket_pair();
  write_all(far.get(), bytes, "the socket");
  far = {};
  EventLoop loop;
  Received received;
  const Channel channel({loop, std::move(near)}, limit,
                        {[&](std::string_view frame) { received.frames.emplace_back(frame); },
                         [&](End how) {
                           received.end = how;
                           loop.stop();
                         }});
  loop.run();
  return received;
}

TEST(Channel, TellsHowAStreamEnded) {
  struct Case {
    std::string bytes;
    End end;
  };
  const std::string whole = "\2\0\0\0hi"s;
  for (const auto& [bytes, end] : {Case{whole, End::closed}, Case{whole + "\5\0"s, End::cut_off},
                                   Case{whole + "\5\0\0\0abc"s, End::cut_off},
                                   Case{whole + "\xff\xff\xff\xff", End::oversized}}) {
    const Received received = receive(bytes, 100);
    EXPECT_THAT(received.frames, testing::ElementsAre("hi"));
    EXPECT_EQ(received.end, end);
  }
}

TEST(Channel, CarriesFramesOfAnySizeOverTcpInOrder) {
  std::vector<std::string> sent;
  for (const int size : {0, 1, 4092, 4093, 300'000, 9'000'000, 3, 70'000}) {
    sent.emplace_back(size, static_cast<char>('a' + sent.size()));
  }
  EventLoop loop;
  std::vector<std::string> received;
  const auto on_frame = [&](std::string_view frame) {
    received.emplace_back(frame);
    if (received.size() == sent.size()) loop.stop();
  };
  std::optional<Channel> server;
  std::optional<Channel> client;
  const Listener listener(loop, "127.0.0.1", 0, [&](Socket socket) {
    server.emplace(std::move(socket), 10'000'000, Channel::Handlers{on_frame});
  });
  std::unique_ptr<Socket> socket;
  socket = std::make_unique<Socket>(loop, "127.0.0.1", listener.port(), [&](bool connected) {
    ASSERT_TRUE(connected);
    Channel& channel = client.emplace(std::move(*socket), 0, Channel::Handlers());
    for (const std::string& frame : sent) channel.send(frame);
  });
  loop.run();
  EXPECT_TRUE(received == sent);
}

TEST(Channel, AHandlerMayDestroyItsChannel) {
  auto [near, far] = socket_pair();
  write_all(far.get(), "\1\0\0\0a\1\0\0\0b"s, "the socket");
  EventLoop loop;
  int frames = 0;
  std::optional<Channel> channel;
  channel.emplace(Socket(loop, std::move(near)), 10, Channel::Handlers{[&](std::string_view) {
                    ++frames;
                    channel.reset();
                    loop.stop();
                  }});
  loop.run();
  EXPECT_EQ(frames, 1);
}

TEST(Listener, NamesAnAddressThatIsTaken) {
  EventLoop loop;
  const Listener first(loop, "127.0.0.1", 0, {});
  EXPECT_THAT(test::error_of([&] { const Listener second(loop, "127.0.0.1", first.port(), {}); }),
              testing::HasSubstr("cannot listen on 127.0.0.1:"));
}

TEST(Timer, OnlyItsLastSettingCounts) {
  EventLoop loop;
  std::vector<std::string> fired;
  Timer cancelled(loop, [&] { fired.emplace_back("cancelled"); });
  Timer moved(loop, [&] {
    fired.emplace_back("moved");
    loop.stop();
  });
  cancelled.set(steady_now());
  cancelled.set(kNever);
  Timer(loop, [&] { fired.emplace_back("destroyed"); }).set(steady_now());
  moved.set(steady_now() + 1h);
  moved.set(steady_now() + 1ms);
  loop.run();
  EXPECT_THAT(fired, testing::ElementsAre("moved"));
}

}  // namespace
}  // namespace gale::net
