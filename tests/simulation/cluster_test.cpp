#include <boost/test/unit_test.hpp>

#include "actors/cluster/ends.hpp"
#include "actors/cluster/protocol.hpp"
#include "tests/simulation/cable.hpp"
#include "tests/simulation/rig.hpp"

namespace troupe::simulation {
namespace {

int turns_of(const Machine& machine, const std::string& name) {
  return static_cast<int>(std::ranges::count_if(machine.ledger.turns, [&](const auto& turn) {
    return turn.site == Site::step && turn.members.find(name) != std::string::npos;
  }));
}

BOOST_AUTO_TEST_CASE(a_server_that_only_routes_loads_nothing_and_every_way_works_on_a_node) {
  Rig rig;
  rig.only_route_to(1);
  for (const Way way : all_ways) {
    const Client& client = rig.run({.name = "a", .way = way, .steps = 40, .emits_steps = true});
    BOOST_TEST(client.succeeded());
    BOOST_TEST(client.ending->profile.device_share_ms >= 40);
  }
  BOOST_TEST(rig.ledger.loads == 0);
  const NodeState node = rig.state().cluster.nodes.at(0);
  BOOST_TEST((node.name == "n0" && node.total_segments == 4 && node.models.at(0).phase == "ready"));
}

BOOST_AUTO_TEST_CASE(a_long_input_spreads_over_all_nodes_and_takes_a_part_of_the_time) {
  const auto time_on = [](int nodes) {
    Rig rig;
    rig.only_route_to(nodes, {.max_batch = 2});
    const Client& client = rig.run({.name = "a", .segments = 200, .steps = 10, .cost = 2ms});
    BOOST_TEST(client.succeeded());
    for (const Machine& machine : rig.machines) BOOST_TEST(turns_of(machine, "a") > 0);
    return messages::milliseconds_of(client.ended_at - client.submitted_at);
  };
  BOOST_TEST(time_on(1) / time_on(4) > 3.5);
}

BOOST_AUTO_TEST_CASE(a_node_is_sent_no_more_than_it_has_asked_for) {
  Rig rig;
  rig.only_route_to(2, {}, {.room = 3});
  for (int i = 0; i < 40; ++i)
    rig.submit({.name = std::to_string(i), .way = all_ways.at(i % 4), .steps = 5});
  int most = 0;
  while (!rig.await_all(1ms)) {
    for (Machine& machine : rig.machines)
      most = std::max(most, rig.get(machine.runtime.state()).registry.active_count);
  }
  BOOST_TEST(most == 3);
  BOOST_TEST(std::ranges::all_of(rig.clients, &Client::succeeded));
}

BOOST_AUTO_TEST_CASE(work_goes_to_the_node_that_runs_a_compatible_batch) {
  Rig rig;
  rig.only_route_to(2);
  for (const char* name : {"a1", "b1", "b2", "a2", "a3", "a4", "b3"})
    rig.submit({.name = name, .way = Way::continuous, .key = {name[0]}, .steps = 50});
  rig.await_all();
  for (const Machine& machine : rig.machines)
    BOOST_TEST((turns_of(machine, "a") > 0) != (turns_of(machine, "b") > 0));
}

BOOST_AUTO_TEST_CASE(a_cancel_or_a_deadline_stops_the_work_on_the_node) {
  for (const Way way : all_ways) {
    for (const bool by_deadline : {false, true}) {
      Rig rig;
      rig.only_route_to(1);
      Client& client = rig.submit({.name = "a", .way = way, .steps = Script::endless},
                                  {.timeout = by_deadline ? 50ms : 1h});
      rig.world.run_for(50ms);
      if (!by_deadline) client.handle->cancel();
      rig.world.run_for(5ms);
      BOOST_TEST((by_deadline ? client.failed_with("deadline") : client.cancelled()));
      BOOST_TEST(rig.get(rig.machines.front().runtime.state()).drained());
      BOOST_TEST(rig.state().drained());
    }
  }
}

BOOST_AUTO_TEST_CASE(priority_holds_among_the_segments_on_a_node) {
  Rig rig;
  rig.only_route_to(1);
  for (const char* name : {"a", "b", "c"}) rig.submit({.name = name, .key = name, .steps = 100});
  rig.world.run_for(20ms);
  const Client& urgent = rig.run({.name = "u", .key = "u", .steps = 100}, {.priority = 5});
  BOOST_TEST(messages::milliseconds_of(urgent.ended_at - urgent.submitted_at) < 120);
}

BOOST_AUTO_TEST_CASE(a_reader_that_stops_pauses_its_work_on_the_node_and_nobody_elses) {
  for (const Way way : {Way::continuous, Way::staged}) {
    Rig rig;
    rig.only_route_to(1, {}, {.room = 1});
    Client& slow = rig.submit({.name = "s", .way = way, .steps = 1000, .emits_steps = true}, {},
                              {.stops = true});
    rig.world.run_for(2s);
    BOOST_TEST(turns_of(rig.machines.front(), "s") < 100);
    BOOST_TEST(rig.run({.name = "o", .way = way}).succeeded());
    rig.resume(slow);
    BOOST_TEST(rig.await(slow).succeeded());
  }
}

BOOST_AUTO_TEST_CASE(a_node_with_other_weights_is_refused_and_gets_no_work) {
  Rig rig;
  rig.only_route_to(1);
  Machine& other = rig.add_node();
  other.ledger.traits[""].fingerprint = "other";
  BOOST_TEST(rig.run({.name = "a", .segments = 100}).succeeded());
  BOOST_TEST(other.refusal.find("other weights") != std::string::npos);
  BOOST_TEST((other.has_ended() && other.ledger.loads == 0));
}

BOOST_AUTO_TEST_CASE(a_node_takes_only_its_own_models) {
  Rig rig;
  rig.only_route_to(1, {}, {.models = {"", "small"}});
  BOOST_TEST(rig.run({.name = "a"}, {.model = "small"}).succeeded());
  const Client& other = rig.submit({.name = "b"}, {.model = "large"});
  rig.world.run_for(1s);
  const State state = rig.state();
  BOOST_TEST(state.cluster.nodes.at(0).models.back().problem ==
             "it is not among the node's models");
  rig.add_node();
  rig.await_all();
  BOOST_TEST(other.succeeded());
}

BOOST_AUTO_TEST_CASE(a_reload_and_an_unload_reach_the_nodes) {
  Rig rig;
  rig.only_route_to(1);
  Ledger& books = rig.machines.front().ledger;
  const Client& during = rig.submit({.name = "a", .segments = 50});
  rig.ledger.traits[""].fingerprint = books.traits[""].fingerprint = "new";
  rig.get(rig.runtime.reload(Rig::kind, ""));
  rig.run({.name = "b"});
  rig.await_all();
  BOOST_TEST((during.succeeded() && books.accounts["b"].load == 2));
  rig.get(rig.runtime.unload(Rig::kind, ""));
  rig.world.run_for(10ms);
  BOOST_TEST(books.loaded.empty());
}

/// What the server answers to a first frame, up to the end of the transport.
std::vector<std::string> answers_to(Rig& rig, const std::string& hello) {
  const auto cable = std::make_shared<Cable>(rig.world, 0us);
  actors::spawn_link(rig.runtime.core(),
                     {cable->end_of(Cable::server), {}, std::make_shared<int>()});
  const auto transport = cable->end_of(Cable::node);
  std::vector<std::string> answers;
  bool ended = false;
  transport->listen([&](const std::optional<std::string>& frame) {
    frame ? answers.push_back(*frame) : static_cast<void>(ended = true);
  });
  transport->send(hello);
  BOOST_TEST(rig.world.run_until([&] { return ended; }, 1s));
  transport->close();
  return answers;
}

BOOST_AUTO_TEST_CASE(another_protocol_version_is_refused_by_name_and_nonsense_is_dropped) {
  namespace protocol = actors::protocol;
  Rig rig;
  rig.only_route_to(1);
  const auto welcome =
      from_bytes<protocol::Welcome>(answers_to(rig, to_bytes(protocol::Hello{99, "new"})).at(0));
  BOOST_TEST(welcome.refusal == "the node speaks protocol version 99, and the server version 2");
  BOOST_TEST(welcome.is_final);
  BOOST_TEST(answers_to(rig, "nonsense").empty());
  BOOST_TEST(rig.state().cluster.total_joined == 1);
  BOOST_TEST(rig.run({.name = "a"}).succeeded());
}

}  // namespace
}  // namespace troupe::simulation
