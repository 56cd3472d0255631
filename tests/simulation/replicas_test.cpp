#include <boost/test/unit_test.hpp>

#include "tests/simulation/rig.hpp"
#include "tests/support/errors.hpp"

namespace troupe::simulation {
namespace {

/// The most members that a step has had there. Names are one letter each.
int largest_step_on(const Rig& rig, const std::string& device) {
  int most = 0;
  for (const Ledger::Turn& turn : rig.ledger.turns) {
    if (turn.site == Site::step && turn.device == device)
      most = std::max(most, static_cast<int>(turn.members.size()));
  }
  return most;
}

BOOST_AUTO_TEST_CASE(two_replicas_halve_the_time_of_every_way) {
  for (const Way way : {Way::serial, Way::batch, Way::continuous, Way::staged}) {
    const auto time_on = [&](const Placement& placement) {
      Rig rig({.max_batch = 2}, 0, placement);
      for (int i = 0; i < 80; ++i)
        rig.submit({.name = std::to_string(i), .way = way, .steps = 10, .cost = 10ms});
      rig.await_all();
      BOOST_TEST(std::ranges::all_of(rig.clients, &Client::succeeded));
      return std::chrono::duration<double>(rig.world.now());
    };
    BOOST_TEST(time_on({{"gpu0"}}) / time_on(two_gpus) > 1.9);
  }
}

BOOST_AUTO_TEST_CASE(one_long_input_fills_three_quarters_of_each_replicas_own_batch) {
  Rig rig({}, 0, two_gpus);
  rig.ledger.devices["gpu0"].usual_batch = 8;
  rig.ledger.devices["gpu1"].usual_batch = 64;
  rig.get(rig.runtime.load(Rig::kind, ""));
  BOOST_TEST(rig.run({.name = "a", .segments = 54, .steps = 500}).succeeded());
  BOOST_TEST(largest_step_on(rig, "gpu0") == 6);
  BOOST_TEST(largest_step_on(rig, "gpu1") == 48);
}

BOOST_AUTO_TEST_CASE(max_batch_overrides_the_usual_batch_and_the_models_limit_caps_both) {
  const auto limit_with = [](int configured, int models_own) {
    Rig rig({.max_batch = configured});
    rig.ledger.devices["cpu"].usual_batch = 64;
    rig.ledger.traits[""].max_batch = models_own;
    rig.get(rig.runtime.load(Rig::kind, ""));
    return rig.state().models.at(0).replicas.at(0).batch_limit;
  };
  BOOST_TEST(limit_with(0, 0) == 64);
  BOOST_TEST(limit_with(100, 0) == 100);
  BOOST_TEST(limit_with(0, 32) == 32);
  BOOST_TEST(limit_with(100, 80) == 80);
  BOOST_TEST(limit_with(4, 80) == 4);
}

BOOST_AUTO_TEST_CASE(an_urgent_request_takes_the_first_slot_of_any_replica) {
  Rig rig({}, 0, two_gpus);
  for (int i = 0; i < 40; ++i)
    rig.submit({.name = std::to_string(i), .way = Way::serial, .cost = 100ms});
  rig.world.run_for(50ms);
  const Client& urgent = rig.run({.name = "u", .way = Way::serial}, {.priority = 1});
  BOOST_TEST((urgent.succeeded() && urgent.ended_at < 210ms));
}

BOOST_AUTO_TEST_CASE(a_cancel_frees_every_replica) {
  Rig rig({}, 0, two_gpus);
  Client& client = rig.submit({.name = "a", .segments = 100, .steps = Script::endless});
  rig.world.run_for(100ms);
  BOOST_TEST(rig.ledger.accounts["a"].load_on.size() == 2);
  client.handle->cancel();
  rig.world.run_for(5ms);
  BOOST_TEST((client.cancelled() && rig.state().drained()));
}

BOOST_AUTO_TEST_CASE(a_model_serves_from_the_replicas_that_load_and_says_why_others_did_not) {
  Rig rig({.models = {.memory_budget = 35, .load_limit = 10s}}, 0, {{"a", "b", "c", "d"}});
  rig.ledger.traits[""].bytes = 10;
  rig.ledger.devices["a"].load_fault = Fault::throws;
  rig.ledger.devices["b"].load_fault = Fault::hangs;
  const Client& client = rig.run({.name = "x"});
  BOOST_TEST((client.succeeded() && client.ended_at < 10ms));
  rig.get(rig.runtime.load(Rig::kind, ""));
  const State state = rig.state();
  const ModelState& model = state.models.at(0);
  BOOST_TEST((model.phase == "ready" && model.memory_bytes == 10));
  BOOST_TEST(model.replicas.at(0).problem == "a scripted exception");
  BOOST_TEST(model.replicas.at(1).problem.ends_with("load_limit (10s)"));
  BOOST_TEST(model.replicas.at(3).problem.starts_with("the model needs 40B with this replica"));
  BOOST_TEST(
      to_json(state).find(
          R"({"device":"c","phase":"ready","problem":"","memory_bytes":10,"batch_limit":16})") !=
      std::string::npos);
}

BOOST_AUTO_TEST_CASE(a_model_that_loads_nowhere_fails_with_the_first_error_and_tries_no_spare) {
  Rig rig({.models = {.load_limit = 10s}}, 0, {{"gpu0", "gpu1"}, {"cpu"}});
  rig.ledger.devices["gpu0"].load_fault = Fault::hangs;
  rig.ledger.devices["gpu1"].load_fault = Fault::throws;
  BOOST_TEST(rig.run({.name = "a"}).failed_with("load_limit"));
  BOOST_TEST(rig.ledger.loads == 2);
}

BOOST_AUTO_TEST_CASE(the_budget_a_reload_and_an_unload_cover_all_replicas) {
  Rig rig({.models = {.memory_budget = 30}}, 0, two_gpus);
  rig.ledger.traits = {{"a", {.bytes = 10}}, {"b", {.bytes = 10}}};
  rig.get(rig.runtime.load(Rig::kind, "a"));
  rig.get(rig.runtime.load(Rig::kind, "b"));
  BOOST_TEST((rig.ledger.loaded == std::multiset<std::string>{"b", "b"}));
  const Client& client = rig.submit({.name = "x", .segments = 50}, {.model = "b"});
  rig.get(rig.runtime.reload(Rig::kind, "b"));
  BOOST_TEST((client.succeeded() && rig.ledger.loads == 6 && rig.state().memory_bytes == 20));
  rig.get(rig.runtime.unload(Rig::kind, "b"));
  BOOST_TEST(rig.ledger.loaded.empty());
}

BOOST_AUTO_TEST_CASE(a_faulty_placement_is_refused) {
  Rig rig;
  Placement too_many;
  for (int i = 0; i <= 64; ++i) too_many.devices.push_back(std::to_string(i));
  for (const Placement& placement :
       {Placement{{"a"}, {"a"}}, Placement{{""}}, Placement{{}, {"cpu"}}, too_many}) {
    Ledger ledger{rig.world, {}, placement};
    BOOST_TEST(test::fails_with(ErrorCode::invalid_input, {"placement"}, [&] {
      rig.runtime.add_adapter("other", make_scripted_adapter(ledger));
    }));
  }
}

}  // namespace
}  // namespace troupe::simulation
