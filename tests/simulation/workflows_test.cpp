#include <boost/test/unit_test.hpp>

#include "tests/simulation/rig.hpp"
#include "tests/simulation/scripted_workflow.hpp"

namespace troupe::simulation {
namespace {

/// A host's adapter that has no model.
struct OnlyWorkflow final : Adapter {
  explicit OnlyWorkflow(Workflow workflow) : workflow(std::move(workflow)) {}
  Plan plan(Request& /*request*/) override { return {.workflow = workflow}; }

  Workflow workflow;
};

Reply reply_of(Rig& rig, Workflow workflow) {
  rig.runtime.add_adapter("own", std::make_shared<OnlyWorkflow>(std::move(workflow)));
  return rig.get(rig.runtime.submit_for_reply({.kind = "own"}));
}

std::string error_of(Rig& rig, Workflow workflow) {
  const auto error = reply_of(rig, std::move(workflow)).ending.error;
  return error ? error->what() : "";
}

Request scripted_child(const Script& script) { return {.kind = Rig::kind, .payload = script}; }

const Script never_done{.name = "a", .segments = 1, .steps = Script::endless};

BOOST_AUTO_TEST_CASE(a_workflow_joins_in_order_and_its_record_and_profile_have_its_children) {
  Rig rig({.reports = {.recent_limit = 1}});
  const Client& client =
      rig.run({.name = "a", .segments = 4, .steps = 3, .emits_steps = true}, as_workflow());
  BOOST_TEST(client.succeeded());
  Duration device_time{};
  for (const auto& [name, account] : rig.ledger.accounts) device_time += account.device_time;
  BOOST_TEST(client.ending->profile.device_share_ms == messages::milliseconds_of(device_time),
             boost::test_tools::tolerance(0.01));
  const RequestRecord record = rig.record("a");
  BOOST_TEST(record.backend == "workflow");
  BOOST_TEST(record.child_count == 10);
  BOOST_TEST(std::ranges::count(record.children, "m1", &ChildRecord::model_name) == 2);
  const std::string trace = to_chrome_trace({}, {record});
  for (const ChildRecord& child : record.children) {
    BOOST_TEST(child.ended_ts.value() > child.submit_ts);
    BOOST_TEST(to_json(record).find(child.request_id) != std::string::npos);
    BOOST_TEST(trace.find(child.request_id) != std::string::npos);
  }
}

BOOST_AUTO_TEST_CASE(a_record_lists_only_the_latest_children) {
  Rig rig;
  BOOST_TEST(rig.run({.name = "a", .segments = 120}, as_workflow()).succeeded());
  const RequestRecord record = rig.record("a");
  BOOST_TEST(record.child_count == 300);
  BOOST_TEST(record.children.size() == RequestRecord::listed_children);
}

BOOST_AUTO_TEST_CASE(children_batch_with_other_requests_and_their_parent_holds_no_slot) {
  Rig rig;
  const Script script{.name = "a", .steps = 103};  // Its first child is staged too.
  rig.submit(script, as_workflow());
  rig.submit({.name = "other", .steps = 103});
  rig.world.run_for(50ms);
  BOOST_TEST(rig.state().slots_in_use == 4);  // "a/0a", two segments of "a/0b", and "other".
  BOOST_TEST(rig.await_all());
  BOOST_TEST(std::ranges::any_of(rig.ledger.turns, [](const Ledger::Turn& turn) {
    return turn.members.find("a/0a") != std::string::npos &&
           turn.members.find("other") != std::string::npos;
  }));
}

BOOST_AUTO_TEST_CASE(children_inherit_the_caller_and_the_deadline) {
  Rig rig;
  rig.submit(never_done, as_workflow({.timeout = 1s, .caller = "me"}, 2));
  rig.world.run_for(10ms);
  const RequestRecord grandchild = rig.record("a/0b/1a");
  BOOST_TEST(grandchild.parent_id == "a/0b");
  BOOST_TEST(grandchild.caller == "me");
  BOOST_TEST(grandchild.deadline_ts.value() == rig.record("a").deadline_ts.value());
  BOOST_TEST(rig.await(rig.clients.front()).failed_with("its deadline"));
}

BOOST_AUTO_TEST_CASE(the_children_of_an_urgent_parent_overtake_a_backlog) {
  const auto overtaken_with = [](int priority) {
    Rig rig({.max_batch = 1, .segments_ahead = 0});
    for (int i = 0; i < 50; ++i) rig.submit({.name = std::to_string(i)});
    rig.run({.name = "a", .steps = 3}, as_workflow({.priority = priority}));
    return std::ranges::count(rig.clients, false, &Client::succeeded);
  };
  BOOST_TEST(overtaken_with(0) == 0);
  BOOST_TEST(overtaken_with(1) > 40);
}

BOOST_AUTO_TEST_CASE(a_cancel_of_the_parent_or_of_any_child_ends_them_all) {
  for (const char* cancelled : {"a", "a/0a", "a/0b/1b"}) {
    Rig rig;
    Client& client = rig.submit(never_done, as_workflow({}, 2));
    rig.world.run_for(20ms);
    rig.runtime.cancel(cancelled);
    BOOST_TEST(rig.await(client).cancelled());
    rig.world.run_for(20ms);
    BOOST_TEST(rig.state().drained());
    BOOST_TEST(rig.record("a").children.at(1).finish_reason == "cancelled");
  }
}

BOOST_AUTO_TEST_CASE(a_workflow_says_in_its_own_words_that_a_model_cannot_be_had) {
  Rig rig;
  rig.ledger.traits["gone"].fault = Fault::throws;
  const Client& client =
      rig.run({.name = "a", .says_finished = true}, as_workflow({.model = "gone"}));
  BOOST_TEST(client.failed_with(" says: "));
  BOOST_TEST(client.failed_with("a scripted exception"));
}

BOOST_AUTO_TEST_CASE(a_failed_or_refused_child_stops_its_sibling_and_the_workflow_may_go_on) {
  for (const Site site : {Site::plan, Site::step}) {
    Rig rig;
    const Reply reply = reply_of(rig, [&](const Payload&) {
      return WorkflowStep{
          .children = {scripted_child(never_done),
                       scripted_child({.name = "b", .fault = Fault::fails, .site = site})},
          .on_failure = [](std::size_t child, const Error&) {
            return WorkflowStep{.outputs = {child}};
          }};
    });
    BOOST_TEST(reply.ending.succeeded());
    BOOST_TEST(std::any_cast<std::size_t>(reply.data.at(0)) == 1U);
    rig.world.run_for(20ms);
    BOOST_TEST(rig.state().drained());
  }
}

BOOST_AUTO_TEST_CASE(nested_workflows_finish_with_every_limit_at_one) {
  Rig rig({.max_requests = 1,
           .max_batch = 1,
           .segments_ahead = 0,
           .max_segments_per_request = 1,
           .max_unread_chunks = 1,
           .max_workflow_segments = 1,
           .reader_threads = 1,
           .worker_threads = 1,
           .admission = {true, 1, 1, 1, 1, 1, 1}});
  const Request deepest = as_workflow({}, WorkflowStep::most_depth);
  BOOST_TEST(rig.run({.name = "a", .segments = 3}, deepest).succeeded());
}

WorkflowStep step_for_ever(const std::vector<Reply>& /*replies*/) {
  return {{scripted_child({.name = "again", .way = Way::serial})}, step_for_ever};
}

BOOST_AUTO_TEST_CASE(depth_children_and_steps_are_limited) {
  Rig rig;
  BOOST_TEST(rig.run({.name = "a"}, as_workflow({}, WorkflowStep::most_depth + 1))
                 .failed_with("nested only 4 deep"));
  const auto with_children = [](std::size_t count) {
    return [count](const Payload&) {
      return WorkflowStep{std::vector(count, scripted_child({.name = "b", .way = Way::serial}))};
    };
  };
  BOOST_TEST(reply_of(rig, with_children(64)).data.size() == 64U);
  BOOST_TEST(error_of(rig, with_children(65)) == "a workflow's step may have only 64 children");
  BOOST_TEST(error_of(rig, [](const Payload&) { return step_for_ever({}); }) ==
             "a workflow may take only 1024 steps a segment");
}

BOOST_AUTO_TEST_CASE(outputs_beside_children_are_refused_and_not_lost) {
  Rig rig;
  const auto both = [](const Payload&) {
    return WorkflowStep{.children = {scripted_child({.name = "b"})}, .outputs = {0}};
  };
  BOOST_TEST(error_of(rig, both) == "a workflow's step may not have both children and outputs");
}

BOOST_AUTO_TEST_CASE(all_workflows_together_cut_no_more_than_their_limit) {
  Rig rig({.max_workflow_segments = 5});
  for (int i = 0; i < 20; ++i)
    rig.submit({.name = std::to_string(i), .segments = 3}, as_workflow());
  int most = 0;
  while (!rig.await_all(1ms)) most = std::max(most, rig.state().workflow_segments);
  BOOST_TEST(most == 5);
  BOOST_TEST(std::ranges::all_of(rig.clients, &Client::succeeded));
}

BOOST_AUTO_TEST_CASE(a_slow_reader_holds_its_workflow_back_and_keeps_no_place) {
  Rig rig({.max_segments_per_request = 2, .max_unread_chunks = 2});
  Client& client = rig.submit({.name = "a", .segments = 50}, as_workflow(), {.stops = true});
  rig.world.run_for(1min);
  BOOST_TEST(rig.record("a").child_count <= 10);  // Those of four segments.
  BOOST_TEST(rig.state().workflow_segments == 0);
  rig.resume(client);
  BOOST_TEST(rig.await(client).succeeded());
}

BOOST_AUTO_TEST_CASE(a_workflow_outlasts_the_stall_limit_while_its_child_waits_for_a_model) {
  Rig rig({.stall_limit = 1s});
  rig.ledger.traits["m1"].load_time = 1min;
  BOOST_TEST(rig.run({.name = "a", .segments = 2}, as_workflow()).succeeded());
}

BOOST_AUTO_TEST_CASE(a_runtime_that_drains_still_takes_children) {
  Rig rig;
  Client& client = rig.submit({.name = "a", .segments = 40}, as_workflow());
  rig.runtime.begin_stop(1min);
  BOOST_TEST(rig.await(client).succeeded());
}

BOOST_AUTO_TEST_CASE(children_spread_over_nodes_and_survive_the_loss_of_one) {
  Rig rig;
  rig.only_route_to(2);
  Client& client = rig.submit({.name = "a", .segments = 20, .steps = 20}, as_workflow());
  rig.world.run_for(30ms);
  rig.machines.front().kill();
  BOOST_TEST(rig.await(client).succeeded());
  BOOST_TEST(rig.ledger.loads == 0);
  BOOST_TEST(rig.state().cluster.total_reruns > 0);
}

}  // namespace
}  // namespace troupe::simulation
