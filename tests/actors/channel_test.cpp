// The channel on plain threads. A heavy test also builds this file with ThreadSanitizer.
#include "messages/channel.hpp"

#include <boost/test/unit_test.hpp>
#include <future>
#include <latch>
#include <thread>

namespace troupe::messages {
namespace {

constexpr int channel_rounds = 200;

/// Runs each on a thread of its own, all starting at once.
void run_together(const std::vector<std::function<void()>>& parts) {
  std::latch start(std::ssize(parts));
  std::list<std::jthread> threads;
  for (const auto& part : parts) {
    threads.emplace_back([&] {
      start.arrive_and_wait();
      part();
    });
  }
}

struct Received {
  int data = 0;
  bool is_in_order = true;
  Ending ending;
};

/// Reads data that should count up from 0.
Received read_to_the_end(Channel& channel) {
  Received received;
  Chunk chunk = channel.pop();
  for (; std::holds_alternative<Data>(chunk); chunk = channel.pop())
    received.is_in_order &= std::any_cast<int>(std::get<Data>(chunk).payload) == received.data++;
  received.ending = std::get<Ending>(chunk);
  return received;
}

/// Does what a request's actor would: it delivers the ending when that is signalled.
std::shared_ptr<Channel::Listener> closer_of(Channel& channel, std::atomic<int>& ends) {
  return std::make_shared<Channel::Listener>(nullptr, [&](const Channel&, Channel::Signal) {
    ++ends;
    channel.close(channel.decide({}));
  });
}

BOOST_AUTO_TEST_CASE(a_writer_that_waits_for_room_loses_nothing_and_is_always_woken) {
  constexpr int chunks = 2000;
  Channel channel({.pause_at = 2, .fail_at = 2});
  std::atomic<int> ends = 0;
  channel.connect(closer_of(channel, ends));
  Received received;
  const auto write = [&] {
    for (int number = 0; number < chunks; ++number) {
      std::promise<void> room;
      const std::future<void> made = room.get_future();
      if (!channel.has_room([&] { room.set_value(); })) made.wait();
      channel.push(number);
    }
    channel.ask_to_end({});
  };
  // Each query has a thread to itself, so that no other call's lock can hide a race in it.
  const auto polling = [&](bool (Channel::*query)()) {
    return [&channel, query] {
      do {
        (channel.*query)();
        std::this_thread::sleep_for(std::chrono::microseconds(100));
      } while (!channel.is_ending());
    };
  };
  run_together({write, [&] { received = read_to_the_end(channel); },
                polling(&Channel::take_movement), polling(&Channel::reader_stood_still),
                polling(&Channel::is_closed)});
  BOOST_TEST(received.data == chunks);
  BOOST_TEST((received.is_in_order && received.ending.succeeded()));
}

BOOST_AUTO_TEST_CASE(of_endings_that_race_one_is_signalled_and_no_data_follows_it) {
  for (int round = 0; round < channel_rounds; ++round) {
    Channel channel({.fail_at = 100});
    std::atomic<int> ends = 0;
    channel.connect(closer_of(channel, ends));
    Received received;
    const auto write = [&] {
      for (int number = 0; number < 20; ++number) channel.push(number);
      channel.ask_to_end({.finish_reason = "done"});
    };
    run_together({write, [&] { channel.cancel(); },
                  [&] { channel.fail(Error(ErrorCode::internal, "a failure")); },
                  [&] { received = read_to_the_end(channel); }});
    BOOST_TEST_REQUIRE((ends == 1 && received.is_in_order));
    BOOST_TEST_REQUIRE((!received.ending.succeeded() || received.data == 20));
    const Received again = read_to_the_end(channel);
    BOOST_TEST_REQUIRE(again.data == 0);
    BOOST_TEST_REQUIRE(again.ending.finish_reason == received.ending.finish_reason);
  }
}

BOOST_AUTO_TEST_CASE(a_listener_hears_once_of_an_ending_that_races_with_its_connection) {
  for (int round = 0; round < channel_rounds; ++round) {
    Channel channel({});
    std::atomic<int> ends = 0;
    const auto listener = std::make_shared<Channel::Listener>(
        nullptr, [&](const Channel&, Channel::Signal) { ++ends; });
    run_together({[&] { channel.connect(listener); }, [&] { channel.cancel(); }});
    BOOST_TEST_REQUIRE(ends == 1);
  }
}

BOOST_AUTO_TEST_CASE(work_that_starts_over_repeats_no_data) {
  Channel channel({.fail_at = 100});
  Received received;
  const auto write = [&] {
    for (const int count : {3, 2, 8}) {
      channel.rewind();
      for (int number = 0; number < count; ++number) channel.push(number);
    }
    channel.close({});
  };
  run_together({write, [&] { received = read_to_the_end(channel); }});
  BOOST_TEST((received.data == 8 && received.is_in_order));
}

BOOST_AUTO_TEST_CASE(a_writer_that_ignores_the_limit_fails_and_its_earlier_data_is_kept) {
  Channel channel({.pause_at = 1, .fail_at = 3});
  std::atomic<int> ends = 0;
  channel.connect(closer_of(channel, ends));
  for (int number = 0; number < 5; ++number) channel.push(number);
  const Received received = read_to_the_end(channel);
  BOOST_TEST(received.data == 3);
  BOOST_TEST((received.ending.error && received.ending.error->code() == ErrorCode::overloaded));
}

}  // namespace
}  // namespace troupe::messages
