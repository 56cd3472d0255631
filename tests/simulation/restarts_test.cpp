#include <boost/test/unit_test.hpp>

#include "tests/simulation/rig.hpp"

namespace troupe::simulation {
namespace {

using Death = World::Death;

std::string failed(const Rig& rig, std::string_view words) {
  std::string names;
  for (const Client& client : rig.clients) {
    if (!client.succeeded()) names += client.failed_with(words) ? client.script.name : "?";
  }
  return names;
}

BOOST_AUTO_TEST_CASE(a_dead_adapter_or_session_ends_exactly_the_requests_that_it_held) {
  for (const auto& [role, way] :
       {std::pair{"adapter", Way::continuous}, {"session", Way::staged}}) {
    for (const Death death : {Death::killed, Death::throws}) {
      Rig rig({.max_batch = 2, .segments_ahead = 0});
      rig.submit({.name = "o", .way = way, .steps = 50}, {.model = "other"});
      rig.await_turn(Site::step, "o");
      for (const char* name : {"a", "b", "c", "d"})
        rig.submit({.name = name, .way = way, .steps = 50});
      rig.await_turn(Site::step, "b");
      BOOST_TEST(rig.world.end_actor(role, death));
      rig.await_all();
      const char* why =
          death == Death::throws ? " failed: a bug in a handler" : " failed: its actor was ended";
      BOOST_TEST(failed(rig, role + std::string(why)) == "ab");
      BOOST_TEST(rig.ledger.loads == 2);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_dead_stage_ends_only_its_own_members) {
  Rig rig;
  rig.submit({.name = "a", .steps = 50});
  rig.await_turn(Site::step, "a");
  rig.submit({.name = "b", .cost = 20ms});
  rig.await_turn(Site::prepare, "b");
  BOOST_TEST(rig.world.end_actor("stage"));  // The newest, which is decode.
  rig.await_all();
  BOOST_TEST(failed(rig, "the stage failed") == "a");
}

BOOST_AUTO_TEST_CASE(a_dead_device_ends_only_the_turn_that_it_was_running) {
  for (const Way way : {Way::serial, Way::batch, Way::continuous, Way::staged}) {
    Rig rig;
    rig.submit({.name = "a", .way = way, .cost = 100ms});
    rig.await_turn(Site::step, "a");
    rig.submit({.name = "b", .way = way});
    rig.world.run_for(10ms);
    BOOST_TEST(rig.world.end_actor("device", Death::throws));
    rig.await_all();
    BOOST_TEST(failed(rig, "the device failed") == "a");
    BOOST_TEST(rig.state().devices.at(0).restarts == 1);
  }
}

BOOST_AUTO_TEST_CASE(restarts_back_off_and_stop_at_the_limit_until_the_window_has_passed) {
  for (const char* role : {"adapter", "device"}) {
    Rig rig(
        {.restarts = {.first_delay = 100ms, .longest_delay = 300ms, .limit = 3, .window = 10s}});
    rig.run({.name = "first", .way = Way::serial});
    const auto after_a_death = [&](const std::string& name) -> Client& {
      BOOST_TEST(rig.world.end_actor(role));
      rig.world.run_for(1ms);
      return rig.run({.name = name, .way = Way::serial});
    };
    for (const int delay : {100, 200, 300}) {
      const Client& client = after_a_death(std::to_string(delay));
      BOOST_TEST(client.succeeded());
      BOOST_TEST(std::chrono::round<Milliseconds>(client.ended_at - client.submitted_at).count() ==
                 delay);
    }
    BOOST_TEST(after_a_death("refused").failed_with("too often"));
    rig.world.run_for(10s);
    BOOST_TEST(rig.run({.name = "last", .way = Way::serial}).succeeded());
  }
}

BOOST_AUTO_TEST_CASE(a_stuck_turn_retires_its_device_and_no_other_until_it_returns) {
  for (const Way way : {Way::serial, Way::continuous, Way::staged}) {
    Rig rig({.turn_limit = 4s});
    rig.ledger.traits["other"].device = "gpu";
    const Client& stuck = rig.submit({.name = "a", .way = way, .steps = 2, .fault = Fault::hangs});
    rig.await_turn(Site::step, "a");
    rig.submit({.name = "b", .way = way});
    rig.submit({.name = "c", .steps = 10, .cost = 900ms}, {.model = "other"});
    rig.await_all();
    BOOST_TEST((stuck.ended_at >= 4s && stuck.ended_at < 5100ms));
    rig.run({.name = "d", .way = way});
    BOOST_TEST(failed(rig, "turn_limit (4s)") == "abd");
    BOOST_TEST(rig.state().devices.at(0).problem.starts_with("the device is retired"));

    rig.world.release_hung();
    rig.world.run_for(1ms);
    BOOST_TEST(rig.run({.name = "e", .way = way}).succeeded());
  }
}

BOOST_AUTO_TEST_CASE(stuck_postprocessing_keeps_its_place_no_longer_than_a_turn_could) {
  Rig rig({.max_batch = 1, .turn_limit = 4s});
  const Client& stuck = rig.submit(
      {.name = "a", .fault = Fault::hangs, .site = Site::postprocess, .postprocesses = true});
  rig.await_all();
  BOOST_TEST(stuck.failed_with("postprocessing did not return"));
  BOOST_TEST((stuck.ended_at >= 4s && stuck.ended_at < 4100ms));
  BOOST_TEST(rig.run({.name = "b"}).succeeded());
  rig.world.release_hung();
}

BOOST_AUTO_TEST_CASE(even_a_dead_supervisor_or_manager_leaves_no_request_without_an_ending) {
  for (const char* role : {"supervisor", "manager"}) {
    Rig rig;
    rig.submit({.name = "a", .steps = Script::endless});
    rig.await_turn(Site::step, "a");
    BOOST_TEST(rig.world.end_actor(role, Death::throws));
    rig.await_all();
    BOOST_TEST(failed(rig, "the supervisor failed: a bug") == "a");
    BOOST_TEST(rig.run({.name = "b"}).failed_with("stopped"));
  }
}

}  // namespace
}  // namespace troupe::simulation
