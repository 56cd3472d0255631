#include <boost/test/unit_test.hpp>

#include "tests/simulation/rig.hpp"
#include "tests/support/errors.hpp"

namespace troupe::simulation {
namespace {

BOOST_AUTO_TEST_CASE(a_cancel_or_a_deadline_at_any_moment_ends_the_request_and_frees_its_slot) {
  for (const Way way : all_ways) {
    for (Milliseconds moment = 0ms; moment < 70ms; moment += 3ms) {
      for (const bool by_deadline : {false, true}) {
        Rig rig({.max_batch = 1, .segments_ahead = 0});
        Script script{.name = "a", .way = way, .steps = way == Way::staged ? 4 : 8, .cost = 10ms};
        if (way == Way::staged) script.segments = 2;
        Client& client = rig.submit(script, {.timeout = by_deadline ? moment : 1h});
        if (!by_deadline) rig.world.after(moment, [&] { client.handle->cancel(); });
        rig.await(client);
        BOOST_TEST((by_deadline ? client.failed_with("deadline") : client.cancelled()));
        BOOST_TEST((client.ended_at < moment + 1ms));
        rig.world.run_for(11ms);
        BOOST_TEST(rig.state().drained());
        client.handle->cancel();
        BOOST_TEST(rig.run({.name = "b", .way = way}).succeeded());
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(a_request_cancelled_while_it_waits_ends_at_once_and_never_runs) {
  Rig rig;
  rig.submit({.name = "x", .way = Way::serial, .cost = 1s});
  rig.await_turn(Site::step, "x");
  for (const char* name : {"a", "b", "c"}) {
    Client& client = rig.submit({.name = name, .way = Way::serial});
    rig.world.run_for(1ms);
    rig.runtime.cancel(name);
    BOOST_TEST(rig.await(client).cancelled());
  }
  BOOST_TEST((rig.world.now() < 1s));
  rig.await_all();
  BOOST_TEST(rig.ledger.turns_at(Site::step) == "x ");
}

BOOST_AUTO_TEST_CASE(a_live_id_is_refused_and_an_ended_one_is_free) {
  Rig rig;
  const Client& first = rig.submit({.name = "a", .steps = 50});
  BOOST_TEST(rig.run({.name = "a"}).failed_with("this id"));
  rig.await_all();
  BOOST_TEST(first.succeeded());
  rig.ledger.accounts.clear();
  BOOST_TEST(rig.run({.name = "a"}).succeeded());
}

BOOST_AUTO_TEST_CASE(readers_that_stop_hold_no_place_and_little_memory) {
  for (const Way way : {Way::continuous, Way::staged}) {
    Rig rig({.max_batch = 1, .segments_ahead = 0, .max_unread_chunks = 4});
    const Script script{.way = way, .steps = 100, .emits_steps = true};
    const auto named = [&](const char* name) {
      Script copy = script;
      copy.name = name;
      return copy;
    };
    for (const char* name : {"a", "b", "c"}) rig.submit(named(name), {}, {.stops = true});
    BOOST_TEST(rig.run(named("d")).succeeded());
    rig.world.run_for(1min);
    BOOST_TEST(rig.ledger.accounts["a"].emitted <= 2 * 4);
    for (Client& client : rig.clients) rig.resume(client);
    rig.await_all();
    BOOST_TEST(std::ranges::all_of(rig.clients, &Client::succeeded));
  }
}

BOOST_AUTO_TEST_CASE(a_stopped_reader_loses_its_request_only_at_a_stated_limit) {
  Rig rig({.max_buffered_chunks = 50, .stall_limit = 1min});
  const Reading never{.stops = true};
  const Script hog{.name = "a", .steps = 100, .emits_steps = true, .cache_bytes = 90};
  const Client& in_the_way = rig.submit(hog, {}, never);
  const Client& cannot_pause =
      rig.submit({.name = "b", .way = Way::serial, .steps = 51, .emits_steps = true}, {}, never);
  const Client& idle = rig.submit(
      {.name = "c", .way = Way::continuous, .steps = 100, .emits_steps = true}, {}, never);
  rig.world.run_for(1s);
  BOOST_TEST(rig.run({.name = "d", .cache_bytes = 20}).succeeded());
  BOOST_TEST((rig.world.now() > 5s && rig.world.now() < 6s));
  rig.world.run_for(70s);
  for (Client& client : rig.clients) rig.resume(client);
  rig.await_all();
  BOOST_TEST(in_the_way.failed_with("slow_reader_grace"));
  BOOST_TEST((cannot_pause.failed_with("max_buffered_chunks (50)") && cannot_pause.data == 50));
  BOOST_TEST(idle.failed_with("stall_limit (1min)"));
}

BOOST_AUTO_TEST_CASE(
    a_stopped_reader_holds_up_no_reload_fixed_batch_or_admission_beyond_its_grace) {
  for (const std::string held : {"memory", "place", "admission"}) {
    Rig rig({.admission = {.active_request_soft_max = held == "admission" ? 1 : 0},
             .models = {.memory_budget = 10}});
    rig.ledger.traits[""] = {.bytes = 10, .max_batch = held == "place" ? 1 : 0};
    Client& stopped =
        rig.submit({.name = "a", .way = Way::continuous, .steps = 100, .emits_steps = true}, {},
                   {.stops = true});
    rig.world.run_for(1min);
    BOOST_TEST(name_of(rig.record("a").status) == "RUNNING");
    if (held == "memory") rig.runtime.reload(Rig::kind, "");
    rig.world.run_for(1ms);
    BOOST_TEST(
        (rig.run({.name = "b", .way = Way::continuous}).succeeded() && rig.world.now() < 66s),
        held);
    rig.resume(stopped);
    BOOST_TEST(rig.await(stopped).failed_with("slow_reader_grace"));
  }
}

BOOST_AUTO_TEST_CASE(slow_progress_and_a_line_that_moves_are_no_stall) {
  Rig rig({.stall_limit = 1s});
  rig.ledger.traits[""].load_time = 10s;
  for (int i = 0; i < 50; ++i)
    rig.submit({.name = std::to_string(i), .way = Way::serial, .cost = 200ms});
  rig.submit({.name = "long", .steps = 100, .cost = 100ms}, {.model = "other"});
  rig.ledger.traits["other"].device = "gpu";
  for (int i = 100; i < 150; ++i) {
    rig.submit(
        {.name = std::to_string(i), .way = Way::batch, .key = std::to_string(i), .cost = 100ms},
        {.model = "third"});
  }
  rig.ledger.traits["third"].device = "npu";
  rig.await_all();
  BOOST_TEST(std::ranges::all_of(rig.clients, &Client::succeeded));
  for (const Site site : {Site::cut, Site::preprocess, Site::join}) {
    const Script stuck{.name = "s" + std::to_string(static_cast<int>(site)),
                       .segments = 1,
                       .fault = Fault::hangs,
                       .site = site};
    BOOST_TEST(rig.run(stuck).failed_with("stall_limit"));
    rig.world.release_hung();
  }
}

BOOST_AUTO_TEST_CASE(stop_drains_what_it_can_fails_the_rest_and_refuses_more) {
  for (const Way way : all_ways) {
    Rig rig({.max_batch = 1});
    const Client& quick = rig.submit({.name = "a", .way = way, .steps = 10});
    rig.await_turn(Site::step, "a");
    const Client& endless = rig.submit({.name = "b", .way = way, .steps = Script::endless});
    const Client& waiting = rig.submit({.name = "c", .way = way, .steps = Script::endless});
    rig.runtime.begin_stop(1s);
    BOOST_TEST(test::fails_with(ErrorCode::stopped, {}, [&] { rig.submit({.name = "d"}); }));
    rig.await_all();
    BOOST_TEST(
        (quick.succeeded() && endless.failed_with("stopped") && waiting.failed_with("stopped")));
    BOOST_TEST((endless.ended_at > 1s && endless.ended_at < 1100ms));
  }
}

BOOST_AUTO_TEST_CASE(an_adapter_shuts_down_only_after_its_work_has_ended) {
  Rig rig;
  Client& stuck = rig.submit({.name = "a", .way = Way::serial, .fault = Fault::hangs});
  rig.world.run_for(1s);
  rig.runtime.begin_stop();
  BOOST_TEST(rig.await(stuck).failed_with("stopped"));
  rig.world.run_for(1h);
  BOOST_TEST(rig.world.live_actors() == 0);
  BOOST_TEST(rig.ledger.adapters == 1);
  rig.world.release_hung();
  rig.world.run_for(1ms);
  BOOST_TEST(rig.ledger.adapters == 0);
}

BOOST_AUTO_TEST_CASE(an_idle_runtime_has_no_message_job_or_timer) {
  Rig rig;
  rig.get(rig.runtime.load(Rig::kind, ""));
  for (const Way way : all_ways) {
    rig.submit({.name = std::to_string(static_cast<int>(way)), .way = way}, {.timeout = 1h});
  }
  rig.await_all();
  rig.world.run_for(1ms);
  BOOST_TEST(!rig.world.has_plans());
}

}  // namespace
}  // namespace troupe::simulation
