#include <boost/test/unit_test.hpp>
#include <random>
#include <set>

#include "actors/executor.hpp"
#include "actors/policy/arbiter.hpp"
#include "actors/policy/eviction.hpp"
#include "actors/policy/fair_queue.hpp"
#include "actors/policy/routing.hpp"
#include "actors/policy/seating.hpp"
#include "troupe/stop_rule.hpp"

namespace troupe::actors {
namespace {

using namespace std::chrono_literals;
using messages::Bid;

constexpr TimePoint now{1h};
constexpr SchedulingConfig config{250ms, 1s, 10s, 100ms, 2};
constexpr Order before{config, now};

Claim claim(messages::RequestId id, Claim fields = {}, messages::Duration waited = 0s) {
  fields.segment.request = id;
  fields.waiting_since = now - waited;
  return fields;
}

Activity winner(Arbiter& arbiter, const std::vector<Bid>& bids) {
  return bids[arbiter.choose(bids, now).bid].activity;
}

BOOST_AUTO_TEST_CASE(priority_then_due_time_then_least_service_then_arrival) {
  BOOST_TEST(before(claim(2, {.priority = 1, .served = 1h}), claim(1, {.due = now})));
  BOOST_TEST(before(claim(2, {.due = now + 1s, .served = 1h}), claim(1, {.due = now + 2s})));
  BOOST_TEST(before(claim(2, {.due = now + 1h}), claim(1)));
  BOOST_TEST(before(claim(2), claim(1, {.served = 250ms})));
  BOOST_TEST(before(claim(1, {.served = 249ms}), claim(2)));
}

BOOST_AUTO_TEST_CASE(overdue_claims_take_every_other_turn_from_a_callers_aged_backlog) {
  FairQueue queue(config);
  queue.enter(0, now);
  for (const int id : {1, 2}) queue.push(claim(id, {}, 1min));
  for (const int id : {3, 4}) queue.push(claim(id, {.due = now}));
  queue.push(claim(5, {.priority = -1, .due = now}));
  for (const messages::RequestId id : {3, 1, 4, 2, 5})
    BOOST_TEST(queue.pop(now).segment.request == id);
}

BOOST_AUTO_TEST_CASE(a_request_has_one_home_among_the_replicas_that_work_whatever_their_load) {
  std::set<std::optional<std::size_t>> homes;
  for (int number = 0; number < 50; ++number) {
    const std::string id = std::to_string(number);
    const auto home = home_of(id, std::array<ReplicaLoad, 3>{{{4, 9, 0}, {}, {4, 0, 4}}});
    BOOST_TEST((home == home_of(id, std::array<ReplicaLoad, 3>{{{4, 0, 4}, {}, {4, 9, 0}}})));
    homes.insert(home);
  }
  BOOST_TEST((homes == std::set<std::optional<std::size_t>>{0, 2}));
  BOOST_TEST(!home_of("1", std::array<ReplicaLoad, 1>{}));
}

BOOST_AUTO_TEST_CASE(waiting_makes_up_for_service_and_for_priority) {
  BOOST_TEST(before(claim(2), claim(1, {.served = 1s}, 2s)));
  BOOST_TEST(before(claim(1, {.served = 1s}, 3s), claim(2)));
  BOOST_TEST(before(claim(2, {.priority = 2}), claim(1, {}, 19s)));
  BOOST_TEST(before(claim(1, {}, 20s), claim(2, {.priority = 2})));
}

BOOST_AUTO_TEST_CASE(the_queue_gives_what_a_search_of_all_claims_would) {
  std::mt19937 random(5);
  ClaimQueue queue(config);
  std::vector<Claim> claims;
  for (int id = 0; id < 300; ++id) {
    const Claim fields{.priority = static_cast<int>(random() % 3), .served = random() % 50 * 100ms};
    claims.push_back(claim(id, fields, (300 - id) * 100ms));
    queue.push(claims.back());
  }
  std::ranges::sort(claims, before);
  for (const Claim& expected : claims) {
    const Claim first = queue.first(now);
    BOOST_TEST_REQUIRE(first.segment.request == expected.segment.request);
    queue.erase(first);
  }
  BOOST_TEST(queue.empty());
}

BOOST_AUTO_TEST_CASE(among_equals_decode_waits_for_a_fuller_batch_but_not_for_long) {
  Arbiter arbiter(config);
  const Bid prepare{Activity::prepare, claim(2), now};
  const Bid decode{Activity::decode, claim(1), now};
  BOOST_TEST((winner(arbiter, {decode, prepare, {Activity::finalize, claim(3), now}}) ==
              Activity::finalize));
  BOOST_TEST((winner(arbiter, {decode, prepare}) == Activity::prepare));
  BOOST_TEST(
      (winner(arbiter, {{Activity::decode, claim(1), now - 100ms}, prepare}) == Activity::decode));
  BOOST_TEST((winner(arbiter, {decode, prepare}) == Activity::decode));
  BOOST_TEST((winner(arbiter, {decode, prepare}) == Activity::prepare));
}

BOOST_AUTO_TEST_CASE(a_better_claim_wins_in_any_stage_but_not_against_its_own_request) {
  Arbiter arbiter(config);
  const Bid long_prepare{Activity::prepare, claim(1, {.served = 9s}), now - 500ms};
  BOOST_TEST(
      (winner(arbiter, {long_prepare, {Activity::decode, claim(2), now}}) == Activity::decode));
  BOOST_TEST(
      (winner(arbiter, {long_prepare, {Activity::decode, claim(1), now}}) == Activity::prepare));
}

Claim listener(messages::RequestId id, messages::Duration sound_left,
               messages::Duration served = {}) {
  return claim(id, {.due = now + sound_left, .served = served, .pace = Pace::playing});
}

BOOST_AUTO_TEST_CASE(a_listener_about_to_run_dry_then_a_newcomer_then_those_far_ahead) {
  const std::array claims{listener(5, 100ms, 1h), claim(4, {.pace = Pace::starting}),
                          listener(3, 1500ms, 1h), claim(2), listener(1, 3s, 1s)};
  BOOST_TEST(std::ranges::is_sorted(claims, before));
  ClaimQueue queue(config);
  for (const Claim& each : claims) queue.push(each);
  for (const Claim& expected : claims) {
    BOOST_TEST((queue.first(now) == expected));
    queue.erase(expected);
  }
}

BOOST_AUTO_TEST_CASE(sound_puts_a_listeners_due_time_off_from_when_it_can_play) {
  Claim own = claim(1, {.pace = Pace::starting});
  note_sound(own, 2s, now);
  note_sound(own, 1s, now + 1s);
  BOOST_TEST((own.due == now + 3s && own.pace == Pace::playing));
  note_sound(own, 1s, now + 9s);
  BOOST_TEST((own.due == now + 10s));
}

BOOST_AUTO_TEST_CASE(listeners_and_another_model_share_a_device_evenly) {
  for (const Claim& other : {claim(2, {.served = 1h}), claim(2, {.due = now - 1s})}) {
    Arbiter arbiter(config);
    const std::vector<Bid> bids{{Activity::decode, listener(1, 0s), now, 1},
                                {Activity::prepare, listener(3, 9s), now, 1},
                                {Activity::decode, other, now, 2}};
    std::array<int, 3> turns{};
    for (int turn = 0; turn < 40; ++turn) {
      const std::size_t chosen = arbiter.choose(bids, now).bid;
      ++turns.at(chosen);
      arbiter.charge(chosen == 0 ? 10ms : 30ms);
    }
    BOOST_TEST((turns == std::array{30, 0, 10}));
  }
}

BOOST_AUTO_TEST_CASE(the_arbiter_names_the_rule_that_decided) {
  Arbiter arbiter(config);
  const auto reason = [&](const std::vector<Bid>& bids) {
    return arbiter.choose(bids, now).reason;
  };
  const Bid prepare{Activity::prepare, claim(1), now};
  BOOST_TEST(reason({prepare}) == "only_offer");
  BOOST_TEST(reason({prepare, {Activity::finalize, claim(2), now}}) == "stage_order");
  BOOST_TEST(reason({prepare, {Activity::run, claim(2, {.priority = 1}), now}}) == "best_claim");
  BOOST_TEST(reason({prepare, {Activity::decode, claim(2), now - 1s}}) == "stage_ageing");
  BOOST_TEST(arbiter.decode_budget() == 1);
  BOOST_TEST(reason({prepare, {Activity::decode, claim(2), now}}) == "decode_burst");
  arbiter.charge(1ms);
  BOOST_TEST(reason({prepare, {Activity::decode, claim(2), now, 7}}) == "model_share");
  BOOST_TEST(arbiter.decode_budget() == 0);
}

BOOST_AUTO_TEST_CASE(a_far_due_time_ages_past_nearer_ones) {
  ClaimQueue queue(config);
  queue.push(claim(1, {.due = now + 100h}, 11s));
  queue.push(claim(2, {.due = now + 1s}));
  BOOST_TEST(queue.first(now - 2s).segment.request == 2);
  BOOST_TEST(queue.first(now).segment.request == 1);
}

BOOST_AUTO_TEST_CASE(a_stream_of_new_callers_does_not_starve_a_regular) {
  FairQueue queue(config);
  queue.enter(0, now);
  for (int id = 0; id < 100; ++id) queue.push(claim(id));
  int served = 0;
  for (CallerId id = 100; id < 200; ++id) {
    queue.enter(id, now);
    queue.push(claim(id, {.caller = id}));
    served += queue.pop(now).segment.request < 100 ? 1 : 0;
  }
  BOOST_TEST((served > 5 && served < 50), served);
}

BOOST_AUTO_TEST_CASE(nor_on_a_device_though_each_has_a_head_start) {
  Arbiter arbiter(config);
  int served = 0;
  for (CallerId id = 1; id <= 2000; ++id) {
    const std::vector<Bid> bids{{Activity::run, claim(0), now},
                                {Activity::run, claim(id, {.due = now, .caller = id}), now}};
    const CallerId winner = bids[arbiter.choose(bids, now).bid].claim.caller;
    arbiter.charge_caller(winner, 100ms);
    served += winner == 0 ? 1 : 0;
  }
  BOOST_TEST((served > 900 && served < 1100), served);
}

BOOST_AUTO_TEST_CASE(a_caller_that_is_ahead_waits_and_when_far_ahead_is_left_out_of_the_batch) {
  Arbiter arbiter(config);
  const std::vector<Bid> bids{{Activity::decode, claim(1, {.caller = 1}), now},
                              {Activity::decode, claim(2, {.priority = 9, .caller = 2}), now},
                              {Activity::decode, claim(3, {.due = now, .caller = 3}), now}};
  using Callers = std::vector<CallerId>;
  BOOST_TEST(arbiter.choose(bids, now).callers == (Callers{3, 1, 2}));
  arbiter.charge_caller(3, 251ms);
  BOOST_TEST(arbiter.choose(bids, now).callers == (Callers{1, 2, 3}));
  arbiter.charge_caller(3, 250ms);
  BOOST_TEST(arbiter.choose(bids, now).callers == (Callers{1, 2}));
  BOOST_TEST(arbiter.choose({{bids[0], bids[2]}}, now).reason == "caller_share");
}

BOOST_AUTO_TEST_CASE(a_caller_leaves_cache_for_one_that_was_there_a_moment_ago) {
  Seating seating(config, 16, 100);
  seating.wait_for_seat({.segment = {1, 0}, .caller = 1}, 20, now);
  seating.leave({1, 0}, 0s, now);
  for (messages::RequestId id = 2; id < 9; ++id)
    seating.wait_for_seat({.segment = {id, 0}, .caller = 2}, 20, now);
  BOOST_TEST(seating.seat_in_order(now).size() == 3);
  BOOST_TEST(seating.seat_in_order(now + FairQueue::linger).size() == 2);
}

BOOST_AUTO_TEST_CASE(idle_models_are_evicted_before_busy_ones_and_none_in_vain) {
  const std::vector<Resident> residents{{1, 10, true, false, now - 9s},
                                        {2, 10, false, true, now - 8s},
                                        {3, 10, false, false, now},
                                        {4, 10, false, false, now - 1s}};
  BOOST_TEST(choose_evictions(residents, 11) == (std::vector<messages::LoadId>{4, 3}));
  BOOST_TEST(choose_evictions(residents, 40) == (std::vector<messages::LoadId>{4, 3, 2, 1}));
  BOOST_TEST(choose_evictions(residents, 41).empty());
}

BOOST_AUTO_TEST_CASE(the_first_reason_to_stop_is_the_one_given) {
  const StopRule rule{.max_steps = 20, .masked_steps = 11};
  BOOST_TEST((rule.masks_end_token(10) && !rule.masks_end_token(11)));
  BOOST_TEST(rule.finish_reason(18, false, false).empty());
  BOOST_TEST(rule.finish_reason(18, false, true) == "eos_argmax");
  BOOST_TEST(rule.finish_reason(18, true, true) == "eos_sample");
  BOOST_TEST(rule.finish_reason(19, true, true) == "max_step");
  BOOST_TEST((StopRule{19, 20}.finish_reason(19, true, true) == "early_stop"));
  BOOST_TEST((StopRule{19, 20}.finish_reason(18, false, false).empty()));
}

BOOST_AUTO_TEST_CASE(a_segment_goes_to_the_replica_that_is_least_busy_for_its_size) {
  const auto chosen = [](const std::vector<ReplicaLoad>& replicas) {
    const auto index = choose_replica(replicas);
    return index ? static_cast<int>(*index) : -1;
  };
  BOOST_TEST(chosen({{16, 4, 1}, {128, 31, 1}}) == 1);
  BOOST_TEST(chosen({{16, 4, 1}, {128, 33, 1}}) == 0);
  BOOST_TEST(chosen({{16, 0, 1}, {128, 0, 1}, {128, 0, 1}}) == 1);
  BOOST_TEST(chosen({{16, 2, 0}, {16, 9, 1}}) == 1);
  BOOST_TEST(chosen({{16, 9, 0}, {16, 2, -1}}) == 1);
  BOOST_TEST(chosen({{}, {16, 99, 0}}) == 1);
  BOOST_TEST(chosen({{}, {}}) == -1);
}

BOOST_AUTO_TEST_CASE(one_request_may_fill_three_quarters_of_all_batches) {
  using Replicas = std::vector<ReplicaLoad>;
  BOOST_TEST(segment_limit({}, Replicas{{16}}) == 12);
  BOOST_TEST(segment_limit({}, Replicas{{128}, {}, {64}}) == 144);
  BOOST_TEST(segment_limit({}, Replicas{{1}, {1}}) == 4);
  BOOST_TEST(segment_limit({.max_segments_per_request = 5}, Replicas{{128}}) == 5);
}

BOOST_AUTO_TEST_CASE(a_long_input_leaves_cache_for_a_short_one) {
  const SchedulingConfig config;
  Seating seating(config, 16, 120);
  for (int index = 0; index < 6; ++index) {
    seating.wait_for_seat({.segment = {1, index}, .served = index * config.service_quantum}, 20,
                          {});
  }
  BOOST_TEST(seating.seat_in_order({}).size() == 5);
  seating.wait_for_seat({.segment = {2, 0}}, 20, {});
  BOOST_TEST(seating.seat_in_order({}).size() == 1);
  BOOST_TEST(seating.is_seated({2, 0}));

  Seating empty(config, 16, 120);
  empty.wait_for_seat({.segment = {1, 7}}, 120, {});
  BOOST_TEST(empty.seat_in_order({}).size() == 1);
  // A lock-step stream's segment needs no cache, so a full one does not hold it up.
  empty.wait_for_seat({.segment = {2, 7}}, 0, {});
  BOOST_TEST(empty.seat_in_order({}).size() == 1);
}

BOOST_AUTO_TEST_CASE(callers_take_turns_at_the_threads_and_each_keeps_its_order) {
  JobQueue queue;
  std::string done;
  const auto post = [&](CallerId caller, std::string_view names) {
    for (const char name : names)
      queue.push({.work = [&done, name] { done += name; }, .caller = caller});
  };
  post(1, "abcdef");
  queue.pop().work();
  post(2, "12");
  while (done.size() < 6) queue.pop().work();
  // Nor does a series of newcomers keep the first caller waiting.
  for (CallerId newcomer = 3; newcomer < 6; ++newcomer) {
    post(newcomer, "n");
    queue.pop().work();
  }
  while (!queue.empty()) queue.pop().work();
  BOOST_TEST(done == "ab1c2denfnn");
}

}  // namespace
}  // namespace troupe::actors
