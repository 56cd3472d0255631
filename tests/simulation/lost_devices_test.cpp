#include <boost/test/unit_test.hpp>

#include "tests/simulation/rig.hpp"

namespace troupe::simulation {
namespace {

const Placement one_and_a_spare{{"gpu0"}, {"cpu"}};

/// The devices that hold a model, with a space after each.
std::string loaded_on(Rig& rig) {
  rig.world.run_for(10ms);
  std::string names;
  for (const std::string& name : rig.ledger.loaded_on) names.append(name).append(" ");
  return names;
}

/// Breaks the device of the next step that `name` is in.
void break_under(Rig& rig, const std::string& name) {
  rig.ledger.turns.clear();
  rig.await_turn(Site::step, name);
  rig.ledger.devices[rig.ledger.turns.back().device].broken = true;
}

BOOST_AUTO_TEST_CASE(a_lost_device_is_retired_for_every_model_and_its_segments_run_again) {
  Rig rig({}, 0, two_gpus);
  rig.get(rig.runtime.load(Rig::kind, "idle"));
  const Client& client = rig.submit({.name = "a", .segments = 60, .steps = 20});
  rig.world.run_for(20ms);
  rig.ledger.devices["gpu0"].broken = true;
  rig.await_all();
  BOOST_TEST(client.succeeded());
  BOOST_TEST(rig.ledger.accounts["a"].opens[0] == 2);
  BOOST_TEST(loaded_on(rig) == "gpu1 gpu1 ");
  BOOST_TEST(rig.ledger.losses_thrown["gpu0"] == 1);
  BOOST_TEST(rig.ledger.losses_told["gpu0"] == "a scripted loss");
  const State state = rig.state();
  BOOST_TEST(state.drained());
  BOOST_TEST(state.devices.at(0).problem == "the device gpu0 is lost: a scripted loss");
  BOOST_TEST(state.devices.at(0).busy_seconds > 0);
  BOOST_TEST(state.models.at(0).replicas.at(0).problem == state.devices.at(0).problem);
}

BOOST_AUTO_TEST_CASE(a_run_that_had_started_fails_and_those_that_had_not_move) {
  for (const Way way : {Way::serial, Way::batch, Way::continuous}) {
    Rig rig({}, 0, one_and_a_spare);
    const Client& started = rig.submit({.name = "a", .way = way, .cost = 10ms});
    break_under(rig, "a");
    for (const char* name : {"b", "c", "d"}) rig.submit({.name = name, .way = way});
    rig.await_all();
    BOOST_TEST_REQUIRE(started.failed_with("gpu0 is lost: a scripted loss"));
    BOOST_TEST((started.ending->error->code() == ErrorCode::overloaded));
    BOOST_TEST(std::ranges::count_if(rig.clients, &Client::succeeded) == 3);
  }
}

BOOST_AUTO_TEST_CASE(a_segment_fails_only_if_some_of_its_outputs_have_been_joined) {
  for (const std::string device : {"gpu0", "gpu1"}) {
    Rig rig({}, 0, two_gpus);
    rig.get(rig.runtime.load(Rig::kind, ""));
    const Client& client =
        rig.submit({.name = "a", .segments = 2, .steps = 50, .emits_steps = true});
    rig.world.run_for(20ms);
    rig.ledger.devices[device].broken = true;
    rig.await_all();
    // The second segment's outputs were still waiting for the first's.
    BOOST_TEST((device == "gpu0" ? client.failed_with("is lost") : client.succeeded()));
  }
}

BOOST_AUTO_TEST_CASE(with_no_spare_a_segment_runs_again_at_most_twice) {
  for (const int losses : {2, 3}) {
    Rig rig({}, 0, {{"a", "b", "c", "d"}});
    const Client& client = rig.submit({.name = "x", .cost = 10ms});
    for (int i = 0; i < losses; ++i) break_under(rig, "x");
    rig.await_all();
    BOOST_TEST((losses == 2 ? client.succeeded() : client.failed_with("is lost")));
    BOOST_TEST(rig.run({.name = "y"}).succeeded());
  }
}

BOOST_AUTO_TEST_CASE(the_first_usable_spare_takes_over_within_the_budget_also_for_later_models) {
  Rig rig({.models = {.memory_budget = 10}}, 0, {{"gpu0"}, {"cpu0", "cpu1", "cpu2"}});
  rig.ledger.traits[""] = {.bytes = 10, .load_time = 1s};
  rig.ledger.devices["cpu0"].load_fault = Fault::throws;
  const Client& client = rig.submit({.name = "a", .segments = 30, .steps = 5});
  break_under(rig, "a");
  rig.await_all();
  BOOST_TEST((client.succeeded() && loaded_on(rig) == "cpu1 "));
  BOOST_TEST(rig.run({.name = "b"}, {.model = "later"}).succeeded());
  BOOST_TEST(loaded_on(rig) == "cpu1 cpu1 ");
}

BOOST_AUTO_TEST_CASE(of_idle_models_only_those_loaded_ahead_move_to_the_spare) {
  Rig rig({}, 0, one_and_a_spare);
  rig.get(rig.runtime.load(Rig::kind, "ahead"));
  rig.run({.name = "a"}, {.model = "on use"});
  rig.ledger.devices["gpu0"].broken = true;
  rig.get(rig.runtime.load(Rig::kind, "its load finds the loss"));
  BOOST_TEST(loaded_on(rig) == "cpu cpu ");
  BOOST_TEST((rig.ledger.loaded.contains("ahead") && rig.ledger.losses_told.contains("gpu0")));
}

BOOST_AUTO_TEST_CASE(a_replica_that_did_not_fit_takes_the_place_of_a_lost_one_before_a_spare) {
  Rig rig({.models = {.memory_budget = 10}}, 0, {{"gpu0", "gpu1"}, {"cpu"}});
  rig.ledger.traits[""].bytes = 10;
  Client& client = rig.submit({.name = "a"});
  break_under(rig, "a");
  BOOST_TEST((rig.await(client).succeeded() && loaded_on(rig) == "gpu1 "));
}

BOOST_AUTO_TEST_CASE(with_no_device_left_requests_say_so) {
  for (const Placement& placement : {Placement(), two_gpus, one_and_a_spare}) {
    Rig rig({}, 0, placement);
    rig.get(rig.runtime.load(Rig::kind, ""));
    for (const char* device : {"gpu0", "gpu1", "cpu"}) rig.ledger.devices[device].broken = true;
    for (const char* name : {"first", "later"}) {
      const Client& client = rig.run({.name = name});
      BOOST_TEST(
          (client.failed_with("no device is left") && client.failed_with("a scripted loss")));
    }
    BOOST_TEST(loaded_on(rig).empty());
  }
}

BOOST_AUTO_TEST_CASE(a_stuck_device_costs_only_its_turn_and_serves_again_when_that_returns) {
  for (const Way way : {Way::serial, Way::continuous, Way::staged}) {
    Rig rig({.turn_limit = 4s}, 0, two_gpus);
    const Client& stuck = rig.submit({.name = "s", .way = way, .steps = 2, .fault = Fault::hangs});
    rig.await_turn(Site::step, "s");
    for (int i = 0; i < 50; ++i) rig.submit({.name = std::to_string(i), .way = way});
    rig.await_all();
    BOOST_TEST((stuck.failed_with("turn_limit") && rig.ledger.hangs == 1));
    BOOST_TEST(std::ranges::count_if(rig.clients, &Client::succeeded) == 50);
    BOOST_TEST(rig.run({.name = "meanwhile", .way = way}).succeeded());

    rig.world.release_hung();
    rig.world.run_for(1ms);
    rig.run({.name = "after", .segments = 4});
    BOOST_TEST(rig.ledger.accounts["after"].load_on.size() == 2);
  }
}

}  // namespace
}  // namespace troupe::simulation
