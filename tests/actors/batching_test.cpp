#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <numeric>
#include <random>

#include "tests/actors/scripted_model.hpp"

namespace troupe::test {
namespace {

std::vector<int> count_to(int count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

BOOST_AUTO_TEST_CASE(a_request_joins_a_running_batch_at_the_next_step_and_leaves_when_it_ends) {
  ScriptedRuntime test;
  const Handle endless = test.submit({.name = 'a', .steps = {Script::endless}});
  test.record->await_turn(Need::decode, 'a');
  BOOST_TEST(test.run({.name = 'b', .steps = {4}}).succeeded());

  const auto turns = test.record->now().turns;
  std::vector<std::string> steps;
  auto turn = std::ranges::find_if(
      turns, [](const auto& each) { return each.stage == Need::dispatch && each.has('b'); });
  for (; turn != turns.end(); ++turn) {
    if (turn->stage == Need::decode) steps.push_back(turn->members);
  }
  BOOST_TEST_REQUIRE(steps.size() >= 4);
  for (std::size_t i = 0; i < steps.size(); ++i) BOOST_TEST(steps[i] == (i < 4 ? "ab" : "a"));
  BOOST_TEST(test.record->now().loads == 1);
}

BOOST_AUTO_TEST_CASE(segments_run_side_by_side_and_are_joined_in_order) {
  ScriptedRuntime test;
  BOOST_TEST(test.run({.segments = 30, .steps = {3000, 2, 500, 1}}).data == count_to(30));
  BOOST_TEST(std::ranges::any_of(test.record->now().turns, [](const auto& turn) {
    return turn.stage == Need::decode && turn.members.size() > 1;
  }));
}

BOOST_AUTO_TEST_CASE(a_short_request_overtakes_a_long_one) {
  ScriptedRuntime test({.max_batch = 2, .max_unread_chunks = 1'000'000});
  Handle long_one = test.submit({.name = 'l', .segments = 1'000'000, .steps = {20}});
  test.record->await_turn(Need::finalize, 'l');
  BOOST_TEST(test.run({.name = 's'}).succeeded());
  long_one.cancel();
  BOOST_TEST(read_reply(long_one).ending.cancelled);
}

BOOST_AUTO_TEST_CASE(priority_goes_before_arrival) {
  ScriptedRuntime test(
      {.max_batch = 1, .segments_ahead = 8, .reader_threads = 1, .worker_threads = 1});
  std::vector<Handle> handles;
  handles.push_back(test.submit({.name = 'x', .holds_the_device = true}));
  test.record->await_turn(Need::prepare, 'x');
  for (const auto& [name, priority] : {std::pair{'a', 0}, {'b', -1}, {'c', 1}, {'d', 0}}) {
    handles.push_back(test.submit({.name = name}, {.priority = priority}));
    test.record->await([&](const Seen& seen) { return seen.preprocessed == std::ssize(handles); });
  }
  // The one worker has reported on those by the time that it is done with this.
  BOOST_TEST(test.run({.segments = 0}).succeeded());
  test.record->release();
  for (Handle& handle : handles) BOOST_TEST(read_reply(handle).succeeded());

  std::string order;
  for (const auto& turn : test.record->now().turns) {
    if (turn.stage == Need::finalize) order += turn.members;
  }
  BOOST_TEST(order == "xcadb");
}

BOOST_AUTO_TEST_CASE(a_reader_that_stops_stalls_only_itself) {
  ScriptedRuntime test({.max_segments_per_request = 3, .max_unread_chunks = 2});
  Handle unread = test.submit({.name = 'u', .segments = 200});
  test.record->await_turn(Need::finalize, 'u');
  BOOST_TEST(test.run({.name = 'r', .segments = 100}).data == count_to(100));
  BOOST_TEST(test.record->now().cuts <= 100 + 3 + 2 + 1);
  BOOST_TEST(read_reply(unread).data == count_to(200));
}

BOOST_AUTO_TEST_CASE(any_mix_of_requests_ends_within_the_limits) {
  for (std::uint32_t seed = 0; seed < 30; ++seed) {
    BOOST_TEST_INFO_SCOPE("seed " << seed);
    std::mt19937 random(seed);
    const auto below = [&](int end) { return static_cast<int>(random() % end); };
    const RuntimeConfig config{.max_batch = 1 + below(5),
                               .segments_ahead = below(3),
                               .max_segments_per_request = 1 + below(4),
                               .max_unread_chunks = 1 + below(3)};
    ScriptedRuntime test(config);
    std::vector<std::pair<Script, Handle>> requests;
    for (int i = 0; i < 20; ++i) {
      Script script{.segments = below(6),
                    .steps = {1 + below(9), 1 + below(9)},
                    .cache_bytes = 1 + random() % 100,
                    .retries = below(2)};
      if (script.segments > 0 && below(5) == 0) script.fails_in = static_cast<Need>(below(5));
      requests.emplace_back(script, test.submit(script, {.priority = below(3)}));
      if (below(4) == 0) requests[below(i + 1)].second.cancel();
    }
    for (auto& [script, handle] : requests) {
      const Numbers reply = read_reply(handle);
      BOOST_TEST(reply.data == count_to(static_cast<int>(reply.data.size())));
      if (reply.ending.cancelled) continue;
      BOOST_TEST(reply.succeeded() == !script.fails_in);
      BOOST_TEST(std::ssize(reply.data) == (script.fails_in ? 0 : script.segments));
    }
    const Seen seen = test.record->await([](const Seen& now) { return now.live_sequences == 0; });
    BOOST_TEST(seen.most_cache_bytes <= 100);
    BOOST_TEST(seen.most_running == 1);
    for (const auto& turn : seen.turns) BOOST_TEST(std::ssize(turn.members) <= config.max_batch);
  }
}

BOOST_AUTO_TEST_CASE(two_models_take_turns_on_one_device_and_never_mix) {
  ScriptedRuntime test;
  Handle first = test.submit({.name = 'a', .segments = 9, .steps = {50}}, {.model = "one"});
  Handle second = test.submit({.name = 'b', .segments = 9, .steps = {50}}, {.model = "two"});
  BOOST_TEST(read_reply(first).data == count_to(9));
  BOOST_TEST(read_reply(second).data == count_to(9));
  const Seen seen = test.record->now();
  BOOST_TEST(seen.loads == 2);
  BOOST_TEST(seen.most_running == 1);
  BOOST_TEST(
      std::ranges::none_of(seen.turns, [](auto& turn) { return turn.has('a') && turn.has('b'); }));
}

}  // namespace
}  // namespace troupe::test
