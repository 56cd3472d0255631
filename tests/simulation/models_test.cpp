#include <boost/test/unit_test.hpp>

#include "tests/simulation/rig.hpp"
#include "tests/support/errors.hpp"

namespace troupe::simulation {
namespace {

std::string loaded(Rig& rig) {
  rig.world.run_for(1ms);
  std::string names;
  for (const std::string& name : rig.ledger.loaded) names += name;
  return names;
}

Client& use(Rig& rig, const char* model) {
  return rig.run({.name = std::to_string(rig.clients.size())}, {.model = model});
}

BOOST_AUTO_TEST_CASE(a_slow_load_stalls_no_other_model) {
  Rig rig;
  rig.ledger.traits["slow"].load_time = 1min;
  const Client& waiting = rig.submit({.name = "a"}, {.model = "slow"});
  BOOST_TEST((use(rig, "quick").succeeded() && rig.world.now() < 10ms));
  rig.await_all();
  BOOST_TEST(waiting.succeeded());
}

BOOST_AUTO_TEST_CASE(an_idle_model_is_unloaded_unless_it_was_loaded_ahead) {
  Rig rig({.models = {.idle_unload = 10s}});
  rig.get(rig.runtime.load(Rig::kind, "a"));
  use(rig, "b");
  rig.world.run_for(9s);
  use(rig, "b");
  rig.world.run_for(9s);
  BOOST_TEST(loaded(rig) == "ab");
  rig.world.run_for(1s);
  BOOST_TEST(loaded(rig) == "a");
  BOOST_TEST(use(rig, "b").succeeded());
}

BOOST_AUTO_TEST_CASE(past_the_budget_or_the_count_the_longest_unused_model_goes) {
  for (const ModelsConfig& models :
       {ModelsConfig{.memory_budget = 25}, ModelsConfig{.max_models = 2}}) {
    Rig rig({.models = models});
    for (const char* model : {"a", "b", "a", "c"}) {
      rig.ledger.traits[model].bytes = 10;
      BOOST_TEST(use(rig, model).succeeded());
    }
    rig.ledger.traits["mistyped"].fault = Fault::throws;
    BOOST_TEST(use(rig, "mistyped").failed_with("scripted"));
    BOOST_TEST(loaded(rig) == "ac");
  }
}

BOOST_AUTO_TEST_CASE(a_load_that_cannot_be_done_says_why) {
  Rig rig({.models = {.memory_budget = 15, .room_wait = 10s, .load_limit = 20s}});
  rig.ledger.traits = {{"huge", {.bytes = 16}},
                       {"a", {.bytes = 10}},
                       {"b", {.bytes = 10}},
                       {"stuck", {.fault = Fault::hangs}}};
  BOOST_TEST(use(rig, "huge").failed_with("needs 16B, and memory_budget is 15B"));
  BOOST_TEST(use(rig, "stuck").failed_with("load_limit (20s)"));
  const Client& holder =
      rig.submit({.name = "holder", .steps = Script::endless, .cost = 100ms}, {.model = "a"});
  rig.await_turn(Site::step, "holder");
  BOOST_TEST(use(rig, "b").failed_with("room_wait (10s)"));
  BOOST_TEST(!holder.ending);
}

BOOST_AUTO_TEST_CASE(two_busy_models_that_do_not_fit_together_take_turns_and_lose_nothing) {
  Rig rig({.models = {.memory_budget = 15}});
  rig.ledger.traits = {{"0", {.bytes = 10, .load_time = 50ms}},
                       {"1", {.bytes = 10, .load_time = 50ms}}};
  for (int i = 0; i < 200; ++i) {
    rig.submit({.name = std::to_string(i)}, {.model = std::to_string(i % 2)});
    rig.world.run_for(10ms);
  }
  rig.await_all();
  BOOST_TEST(std::ranges::all_of(rig.clients, [](const Client& client) {
    return client.succeeded() && client.ended_at - client.submitted_at < 300ms;
  }));
}

BOOST_AUTO_TEST_CASE(a_reload_under_traffic_loses_nothing_whether_or_not_both_loads_fit) {
  for (const std::size_t budget : {10, 20}) {
    Rig rig({.models = {.memory_budget = budget}});
    rig.ledger.traits[""] = {.bytes = 10, .load_time = 100ms};
    for (int i = 0; i < 100; ++i) {
      rig.world.after(i * 10ms, [&rig, i] {
        const Script segmented{.name = std::to_string(i), .segments = 3, .steps = 5};
        rig.submit(i % 2 == 0 ? segmented
                              : Script{.name = segmented.name, .way = static_cast<Way>(i % 3)});
      });
    }
    rig.world.run_for(300ms);
    rig.get(rig.runtime.reload(Rig::kind, ""));
    rig.run({.name = "after"});
    rig.world.run_for(1s);
    BOOST_TEST(std::ranges::count_if(rig.clients, &Client::succeeded) == 101);
    BOOST_TEST((rig.ledger.accounts["28"].load == 1 && rig.ledger.accounts["after"].load == 2));
    const State state = rig.state();
    BOOST_TEST(
        (state.generation == 2 && state.models.size() == 1 && state.models[0].generation == 2));
    BOOST_TEST(state.memory_bytes == 10);
  }
}

BOOST_AUTO_TEST_CASE(a_failed_reload_keeps_the_old_weights) {
  Rig rig;
  use(rig, "a");
  rig.ledger.traits["a"].fault = Fault::throws;
  BOOST_TEST(test::fails_with(ErrorCode::internal, {"scripted"},
                              [&] { rig.get(rig.runtime.reload(Rig::kind, "a")); }));
  BOOST_TEST(use(rig, "a").succeeded());
  BOOST_TEST(rig.state().generation == 1);
}

BOOST_AUTO_TEST_CASE(an_unload_waits_for_the_models_requests) {
  Rig rig;
  const Client& client = rig.submit({.name = "a", .segments = 20});
  rig.get(rig.runtime.unload(Rig::kind, ""));
  BOOST_TEST(rig.ledger.loaded.empty());
  rig.await_all();
  BOOST_TEST(client.succeeded());
  rig.get(rig.runtime.unload(Rig::kind, "never loaded"));
}

BOOST_AUTO_TEST_CASE(loads_and_unloads_do_not_pile_up_behind_a_load_that_hangs) {
  Rig rig;
  rig.ledger.traits["a"].fault = Fault::hangs;
  for (int round = 0; round < 50; ++round) {
    rig.runtime.load(Rig::kind, "a");
    rig.world.run_for(5ms);
    rig.runtime.unload(Rig::kind, "a");
    rig.world.run_for(5ms);
  }
  BOOST_TEST(rig.state().models.size() == 2);
}

BOOST_AUTO_TEST_CASE(calls_that_do_not_wait_for_each_other_take_effect_in_order) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    Rig rig({}, seed);
    use(rig, "");
    rig.submit({.name = "before"});
    auto unloaded = rig.runtime.unload(Rig::kind, "");
    rig.submit({.name = "after"});
    BOOST_TEST(rig.state().models.back().requests == 1);
    rig.get(std::move(unloaded));
    rig.await_all();
    BOOST_TEST((rig.ledger.accounts["before"].load == 1 && rig.ledger.accounts["after"].load == 2));
  }
}

BOOST_AUTO_TEST_CASE(a_request_that_comes_just_as_its_idle_model_is_closed_is_served) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Rig rig({.models = {.idle_unload = 1ms}}, seed);
    use(rig, "");
    rig.world.run_for(1ms - 20us);
    rig.world.after(20us, [&] { rig.submit({.name = "late"}); });
    rig.world.run_for(1s);
    BOOST_TEST((rig.clients.back().succeeded() && loaded(rig).empty()));
  }
}

BOOST_AUTO_TEST_CASE(a_replaced_adapter_keeps_its_model_for_requests_that_are_held_back) {
  Rig rig({.admission = {.active_request_soft_max = 1}});
  for (int i = 0; i < 10; ++i) rig.submit({.name = std::to_string(i)});
  rig.runtime.add_adapter(Rig::kind, make_scripted_adapter(rig.ledger));
  rig.await_all();
  BOOST_TEST((rig.ledger.loads == 1 && loaded(rig).empty() && rig.ledger.adapters == 1));
}

BOOST_AUTO_TEST_CASE(a_second_adapter_replaces_the_first_which_finishes_its_work) {
  Rig rig;
  Client& before = rig.submit({.name = "a", .steps = 100});
  rig.runtime.add_adapter(Rig::kind, make_scripted_adapter(rig.ledger));
  BOOST_TEST(rig.run({.name = "b"}).succeeded());
  BOOST_TEST((rig.ledger.adapters == 2 && rig.ledger.loads == 2));
  BOOST_TEST(rig.await(before).succeeded());
  rig.world.run_for(1ms);
  BOOST_TEST(rig.ledger.adapters == 1);
}

}  // namespace
}  // namespace troupe::simulation
