#include <boost/test/unit_test.hpp>

#include "tests/simulation/rig.hpp"

namespace troupe::simulation {
namespace {

/// Replaces each node that ends, as a service manager would.
void restart_when_ended(Rig& rig, Machine& machine) {
  machine.on_end = [&rig] {
    rig.world.after(20ms, [&rig] { restart_when_ended(rig, rig.add_node()); });
  };
}

BOOST_AUTO_TEST_CASE(a_stream_goes_on_from_where_it_was_when_its_node_is_killed_or_cut_off) {
  for (const Way way : all_ways) {
    for (const bool killed : {true, false}) {
      Rig rig;
      rig.only_route_to(2);
      Client& client = rig.submit({.name = "a", .way = way, .steps = 100, .emits_steps = true});
      rig.run_until([&] { return client.data >= 30; }, 1s);
      Machine& first = rig.machines.front();
      killed ? first.kill() : first.cut_off(2 * Machine::silence_limit);
      BOOST_TEST(rig.await(client).succeeded());
      rig.world.run_for(1s);
      const ClusterState cluster = rig.state().cluster;
      BOOST_TEST((cluster.total_lost == 1 && cluster.total_reruns == 1));
      BOOST_TEST(cluster.nodes.size() == (killed ? 1 : 2));
    }
  }
}

BOOST_AUTO_TEST_CASE(finished_segments_do_not_run_again) {
  Rig rig;
  rig.only_route_to(2, {}, {.room = 2});
  Client& client = rig.submit({.name = "a", .segments = 60, .steps = 5});
  rig.run_until([&] { return client.data >= 30; }, 1s);
  rig.world.run_for(3ms);
  rig.machines.front().kill();
  BOOST_TEST(rig.await(client).succeeded());
  int opens = 0;
  for (Machine& machine : rig.machines) {
    for (const auto& [segment, times] : machine.ledger.accounts["a"].opens) opens += times;
  }
  BOOST_TEST(opens > 60);
  BOOST_TEST(opens <= 62);
}

BOOST_AUTO_TEST_CASE(the_server_takes_over_from_its_last_node_if_it_works_itself) {
  Rig rig;
  rig.take_nodes(true);
  Machine& node = rig.add_node();
  Client& client = rig.submit({.name = "a", .segments = 100, .steps = 20});
  rig.run_until([&] { return !node.ledger.turns.empty(); }, 1s);
  node.kill();
  BOOST_TEST(rig.await(client).succeeded());
  BOOST_TEST(rig.state().cluster.total_reruns > 0);
}

BOOST_AUTO_TEST_CASE(a_segment_that_brings_nodes_down_fails_after_three_and_its_neighbours_do_not) {
  for (const int nodes : {1, 2, 4}) {
    for (const Way way : all_ways) {
      Rig rig;
      rig.only_route_to(nodes);
      for (Machine& machine : rig.machines) restart_when_ended(rig, machine);
      const Client& poison = rig.submit({.name = "p", .way = way, .crashes_nodes = true});
      for (int i = 0; i < 30; ++i) rig.submit({.name = std::to_string(i), .way = way, .steps = 20});
      rig.await_all();
      BOOST_TEST(poison.failed_with("where it ran alone"));
      BOOST_TEST(std::ranges::count_if(rig.clients, &Client::succeeded) == 30);
      BOOST_TEST(rig.state().cluster.total_lost == 3);
    }
  }
}

BOOST_AUTO_TEST_CASE(a_segment_that_was_only_unlucky_twice_succeeds) {
  Rig rig;
  rig.only_route_to(3);
  Client& client = rig.submit({.name = "a", .steps = 100});
  for (int left = 2; Machine & machine : rig.machines) {
    rig.world.run_for(20ms);
    BOOST_TEST(!machine.ledger.turns.empty());
    if (left-- > 0) machine.kill();
  }
  BOOST_TEST(rig.await(client).succeeded());
}

BOOST_AUTO_TEST_CASE(a_stuck_request_does_not_keep_the_node_that_its_segments_are_tried_on) {
  Rig rig({.max_unread_chunks = 1, .stall_limit = 10s});
  rig.only_route_to(2);
  Client& stuck = rig.submit({.name = "a",
                              .segments = 2,
                              .steps = 100,
                              .cost = 100ms,
                              .emits_steps = true,
                              .fault = Fault::hangs,
                              .site = Site::join});
  for (int losses = 0; losses < 2; ++losses) {
    rig.world.run_for(50ms);
    for (Machine& machine : rig.machines) machine.kill();
    rig.add_node();
    rig.add_node();
  }
  rig.world.run_for(5s);
  BOOST_TEST(std::ranges::count(rig.state().cluster.nodes, "trying", &NodeState::phase) == 1);
  BOOST_TEST(rig.await(stuck).failed_with("stall_limit"));
  BOOST_TEST(rig.run({.name = "b"}).succeeded());
  rig.world.release_hung();
}

BOOST_AUTO_TEST_CASE(a_suspect_that_falls_to_the_server_waits_for_a_place_in_its_batch) {
  Rig rig;
  rig.ledger.traits[""].max_batch = 1;
  rig.take_nodes(true);
  rig.submit({.name = "local", .way = Way::continuous, .steps = 1000});
  rig.await_turn(Site::step, "local");
  rig.submit({.name = "unlucky", .way = Way::continuous, .steps = 1000});
  const auto add_busy_node = [&]() -> Machine& {
    Machine& node = rig.add_node();
    BOOST_TEST(rig.run_until([&] { return !node.ledger.turns.empty(); }, 100ms));
    return node;
  };
  add_busy_node().kill();
  Machine& second = add_busy_node();
  Machine& third = rig.add_node();
  rig.world.run_for(20ms);
  for (const char* name : {"b", "c"})
    rig.submit({.name = name, .way = Way::continuous, .steps = 1000});
  rig.world.run_for(20ms);
  second.kill();
  rig.world.run_for(20ms);
  BOOST_TEST(rig.state().cluster.nodes.at(0).phase == "trying");
  third.kill();
  rig.await_all();
  BOOST_TEST(std::ranges::all_of(rig.clients, &Client::succeeded));
}

BOOST_AUTO_TEST_CASE(with_no_node_a_request_waits_for_one_until_its_deadline_or_the_stall_limit) {
  Rig rig({.stall_limit = 10s});
  rig.take_nodes(false);
  const Client& brief = rig.submit({.name = "brief"}, {.timeout = 1s});
  const Client& patient = rig.submit({.name = "patient"}, {.timeout = 1h});
  const Client& unlimited = rig.submit({.name = "unlimited"});
  rig.world.run_for(60s);
  BOOST_TEST((brief.failed_with("deadline") && brief.ended_at < 1001ms));
  BOOST_TEST(unlimited.failed_with("no node serves its model"));
  rig.add_node();
  rig.await_all();
  BOOST_TEST(patient.succeeded());
}

BOOST_AUTO_TEST_CASE(a_node_that_drains_finishes_its_work_and_nothing_runs_twice) {
  Rig rig;
  rig.only_route_to(2);
  for (int i = 0; i < 100; ++i) rig.submit({.name = std::to_string(i), .steps = 20});
  rig.world.run_for(10ms);
  rig.machines.front().drain();
  rig.await_all();
  BOOST_TEST(std::ranges::all_of(rig.clients, &Client::succeeded));
  const ClusterState cluster = rig.state().cluster;
  BOOST_TEST((cluster.nodes.size() == 1 && cluster.total_lost == 0 && cluster.total_reruns == 0));
}

BOOST_AUTO_TEST_CASE(a_node_that_drains_does_not_stay_for_a_reader_that_has_stopped) {
  for (const Way way : {Way::continuous, Way::staged}) {
    Rig rig;
    rig.only_route_to(1);
    Client& slow = rig.submit({.name = "s", .way = way, .steps = 1000, .emits_steps = true}, {},
                              {.stops = true});
    rig.world.run_for(2s);
    rig.machines.front().drain();
    const Duration grace = rig.ledger.config.slow_reader_grace;
    rig.world.run_for(grace / 2);
    BOOST_TEST(rig.state().cluster.nodes.size() == 1U);
    rig.world.run_for(grace);
    const ClusterState cluster = rig.state().cluster;
    BOOST_TEST((cluster.nodes.empty() && cluster.total_lost == 0 && cluster.total_reruns == 1));
    rig.add_node();
    rig.resume(slow);
    BOOST_TEST(rig.await(slow).succeeded());
  }
}

BOOST_AUTO_TEST_CASE(work_leaves_a_node_that_has_lost_its_device) {
  for (const Way way : all_ways) {
    Rig rig;
    rig.only_route_to(2);
    Client& client = rig.submit({.name = "a", .way = way, .steps = 100, .emits_steps = true});
    rig.world.run_for(20ms);
    rig.machines.front().ledger.devices["cpu"].broken = true;
    BOOST_TEST(rig.await(client).succeeded());
    BOOST_TEST(rig.state().cluster.nodes.at(0).models.at(0).phase == "failed");
  }
}

BOOST_AUTO_TEST_CASE(a_models_own_error_on_a_node_is_not_tried_again) {
  Rig rig;
  rig.only_route_to(2);
  BOOST_TEST(rig.run({.name = "a", .fault = Fault::fails}).failed_with("a scripted error"));
  BOOST_TEST(rig.run({.name = "b", .fault = Fault::throws}).failed_with("a scripted exception"));
  BOOST_TEST(rig.state().cluster.total_reruns == 0);
}

}  // namespace
}  // namespace troupe::simulation
