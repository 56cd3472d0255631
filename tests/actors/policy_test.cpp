#include <boost/test/unit_test.hpp>
#include <random>

#include "actors/policy/arbiter.hpp"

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

Need winner(Arbiter& arbiter, const std::vector<Bid>& bids) {
  return bids[arbiter.choose(bids, now)].stage;
}

BOOST_AUTO_TEST_CASE(priority_then_due_time_then_least_service_then_arrival) {
  BOOST_TEST(before(claim(2, {.priority = 1, .served = 1h}), claim(1, {.due = now})));
  BOOST_TEST(before(claim(2, {.due = now + 1s, .served = 1h}), claim(1, {.due = now + 2s})));
  BOOST_TEST(before(claim(2, {.due = now + 1h}), claim(1)));
  BOOST_TEST(before(claim(2), claim(1, {.served = 250ms})));
  BOOST_TEST(before(claim(1, {.served = 249ms}), claim(2)));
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
  const Bid prepare{Need::prepare, claim(2), now};
  const Bid decode{Need::decode, claim(1), now};
  BOOST_TEST(
      (winner(arbiter, {decode, prepare, {Need::finalize, claim(3), now}}) == Need::finalize));
  BOOST_TEST((winner(arbiter, {decode, prepare}) == Need::prepare));
  BOOST_TEST((winner(arbiter, {{Need::decode, claim(1), now - 100ms}, prepare}) == Need::decode));
  BOOST_TEST((winner(arbiter, {decode, prepare}) == Need::decode));
  BOOST_TEST((winner(arbiter, {decode, prepare}) == Need::prepare));
}

BOOST_AUTO_TEST_CASE(a_better_claim_wins_in_any_stage_but_not_against_its_own_request) {
  Arbiter arbiter(config);
  const Bid long_prepare{Need::prepare, claim(1, {.served = 9s}), now - 500ms};
  BOOST_TEST((winner(arbiter, {long_prepare, {Need::decode, claim(2), now}}) == Need::decode));
  BOOST_TEST((winner(arbiter, {long_prepare, {Need::decode, claim(1), now}}) == Need::prepare));
}

}  // namespace
}  // namespace troupe::actors
