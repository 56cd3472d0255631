#include <boost/test/unit_test.hpp>

#include "tests/simulation/rig.hpp"

namespace troupe::simulation {
namespace {

/// The device time of the turns whose first member's name starts with `letter`, at `cost` each.
double seconds_of(const Rig& rig, char letter, Duration cost) {
  const auto turns = std::ranges::count_if(
      rig.ledger.turns, [&](const auto& turn) { return turn.members[0] == letter; });
  return std::chrono::duration<double>(turns * cost).count();
}

void submit_many(Rig& rig, int count, Script script, const Request& request) {
  const std::string stem = script.name;
  for (int i = 0; i < count; ++i) {
    script.name = stem + std::to_string(i);
    rig.submit(script, request);
  }
}

BOOST_AUTO_TEST_CASE(priority_goes_first_then_due_time_then_arrival) {
  Rig rig;
  rig.ledger.traits[""].load_time = 100ms;
  for (const auto& [name, request] : {std::pair<const char*, Request>{"a", {}},
                                      {"b", {.priority = -1}},
                                      {"c", {.timeout = 2s}},
                                      {"d", {}},
                                      {"e", {.priority = 1}},
                                      {"f", {.timeout = 1s}}}) {
    rig.submit({.name = name, .way = Way::serial, .cost = 5ms}, request);
  }
  rig.await_all();
  BOOST_TEST(rig.ledger.turns_at(Site::step) == "e f c a d b ");
}

BOOST_AUTO_TEST_CASE(an_urgent_request_lends_its_priority_to_those_whose_slots_it_waits_for) {
  for (const Way way : {Way::serial, Way::continuous, Way::staged}) {
    Rig rig({.max_batch = 2});
    submit_many(rig, 500, {.name = "b", .way = Way::serial, .cost = 100ms},
                {.model = "other", .priority = 5});
    rig.world.run_for(1s);
    submit_many(rig, 10, {.name = "a", .way = way}, {});
    rig.world.run_for(1s);
    const Client& urgent = rig.run({.name = "u", .way = way}, {.priority = 100});
    BOOST_TEST((urgent.ended_at - urgent.submitted_at < 500ms));
  }
}

BOOST_AUTO_TEST_CASE(a_newcomer_passes_another_callers_backlog_however_old) {
  Rig rig;
  submit_many(rig, 1000, {.name = "a", .way = Way::serial, .cost = 100ms},
              {.timeout = 1h, .caller = "bulk"});
  rig.world.run_for(50s);
  const Client& client =
      rig.run({.name = "b", .way = Way::serial}, {.timeout = 1h, .caller = "newcomer"});
  BOOST_TEST((client.ended_at - client.submitted_at < 400ms));
}

BOOST_AUTO_TEST_CASE(callers_and_models_get_equal_time_whatever_their_requests_cost) {
  for (const bool by_model : {false, true}) {
    Rig rig;
    const auto from = [&](const char* name) {
      return by_model ? Request{.model = name} : Request{.caller = name};
    };
    submit_many(rig, 200, {.name = "a", .way = Way::serial, .cost = 100ms}, from("heavy"));
    submit_many(rig, 2000, {.name = "b", .way = Way::serial, .cost = 10ms}, from("light"));
    rig.world.run_for(20s);
    BOOST_TEST(seconds_of(rig, 'a', 100ms) == 10, boost::test_tools::tolerance(0.15));
    BOOST_TEST(seconds_of(rig, 'b', 10ms) == 10, boost::test_tools::tolerance(0.15));
  }
}

BOOST_AUTO_TEST_CASE(a_short_request_overtakes_long_work_of_any_way) {
  for (const Way long_way : {Way::continuous, Way::staged}) {
    for (const Way short_way : {Way::serial, Way::batch, Way::continuous, Way::staged}) {
      Rig rig({.max_batch = 4});
      Script script{.name = "a", .way = long_way, .steps = Script::endless, .cost = 10ms};
      if (long_way == Way::staged)
        script = {.name = "a", .segments = 100'000, .steps = 5, .cost = 10ms};
      rig.submit(script);
      rig.world.run_for(10s);
      const Client& client = rig.run({.name = "b", .way = short_way, .cost = 10ms});
      BOOST_TEST((client.succeeded() && client.ended_at - client.submitted_at < 300ms));
    }
  }
}

BOOST_AUTO_TEST_CASE(nobody_starves_under_a_backlog_of_shorter_more_urgent_work) {
  for (const Way way : {Way::serial, Way::continuous, Way::staged}) {
    Rig rig;
    submit_many(rig, 3000, {.name = "u", .way = Way::serial, .cost = 100ms},
                {.priority = 1, .timeout = 1h, .caller = "urgent"});
    rig.world.run_for(1s);
    const Client& client = rig.run({.name = "a", .way = way, .steps = 50, .cost = 10ms});
    BOOST_TEST((client.succeeded() && client.ended_at < 150s));
  }
}

BOOST_AUTO_TEST_CASE(each_admission_limit_of_one_holds_newcomers_back_and_lets_all_finish) {
  for (const auto limit :
       {&AdmissionConfig::decode_backlog_soft_max, &AdmissionConfig::finalize_pending_soft_max,
        &AdmissionConfig::prepare_inflight_soft_max, &AdmissionConfig::active_decode_soft_max,
        &AdmissionConfig::ready_for_prefill_soft_max, &AdmissionConfig::active_request_soft_max}) {
    for (const bool enabled : {true, false}) {
      RuntimeConfig config{.scheduling = {.finalize_batch_wait = 100ms}, .admission = {enabled}};
      config.admission.*limit = 1;
      Rig rig(config);
      for (int i = 0; i < 60; ++i) {
        rig.submit({.name = std::to_string(i), .segments = 2, .steps = 1 + i % 9, .cost = 30ms});
        rig.world.run_for(17ms);
      }
      rig.await_all();
      BOOST_TEST(std::ranges::all_of(rig.clients, &Client::succeeded));
      const auto was_held = [](const Client& client) {
        return client.ending->profile.engine_policy_wait_ms > 1;
      };
      BOOST_TEST(std::ranges::any_of(rig.clients, was_held) == enabled);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_segment_that_hangs_ends_its_request_and_costs_its_caller_nothing_more) {
  Rig rig({.max_batch = 1, .segments_ahead = 0, .stall_limit = 1s});
  for (int i = 0; i < 200; ++i)
    rig.submit({.name = std::to_string(i), .cost = 10ms}, {.caller = "busy"});
  Client& stuck =
      rig.submit({.name = "stuck", .segments = 2, .fault = Fault::hangs, .site = Site::preprocess},
                 {.caller = "other"});
  BOOST_TEST(rig.await(stuck).failed_with("stall_limit"));
  BOOST_TEST(rig.run({.name = "next"}, {.caller = "other"}).succeeded());
  BOOST_TEST(rig.world.now() < 2s);  // The busy caller has work for 8 s.
  rig.world.release_hung();
  rig.await_all();
}

}  // namespace
}  // namespace troupe::simulation
