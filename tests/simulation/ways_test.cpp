#include <boost/test/unit_test.hpp>

#include "tests/simulation/rig.hpp"
#include "tests/support/errors.hpp"

namespace troupe::simulation {
namespace {

/// Keeps the device busy for 100 ms, so that what follows waits together.
void occupy(Rig& rig) {
  rig.submit({.name = "x", .way = Way::serial, .cost = 100ms});
  rig.await_turn(Site::step, "x");
}

BOOST_AUTO_TEST_CASE(every_way_gives_its_data_in_order_and_then_one_ending) {
  for (const Way way : all_ways) {
    Rig rig;
    Client& client = rig.run({.name = "a", .way = way, .steps = 40, .emits_steps = true});
    BOOST_TEST(client.succeeded());
    BOOST_TEST(client.handle->next().index() == 1U);
  }
}

BOOST_AUTO_TEST_CASE(a_handle_shows_the_adapters_key_or_the_callers) {
  Rig rig;
  const auto context = [&](const char* name, Way way, std::optional<std::string> key) {
    return rig
        .submit({.name = name, .way = way, .key = "own"},
                {.model = "m", .batch_key = std::move(key)})
        .handle->context();
  };
  const RequestContext first = context("a", Way::batch, std::nullopt);
  BOOST_TEST(first.request_id + first.endpoint_kind + first.model_name + first.batch_key ==
             "ascriptedmown");
  BOOST_TEST(first.queued_at > 1.7e9);
  BOOST_TEST(context("b", Way::serial, "given").batch_key == "given");
  BOOST_TEST(context("c", Way::continuous, "given").batch_key == "own");
}

BOOST_AUTO_TEST_CASE(a_refusal_by_the_adapter_goes_to_the_caller_and_leaves_no_record) {
  Rig rig;
  BOOST_TEST(test::fails_with(ErrorCode::internal, {"scripted"}, [&] {
    rig.submit({.name = "a", .fault = Fault::throws, .site = Site::plan});
  }));
  BOOST_TEST(test::fails_with(ErrorCode::invalid_input, {"101", "-100 to 100"},
                              [&] { rig.submit({.name = "b"}, {.priority = 101}); }));
  BOOST_TEST(test::fails_with(ErrorCode::invalid_input, {"id has 5000 bytes"},
                              [&] { rig.submit({.name = std::string(5000, 'c')}); }));
  BOOST_TEST(rig.get(rig.runtime.records({"a", "b"})).empty());
  BOOST_TEST(rig.run({.name = "d"}).succeeded());
}

BOOST_AUTO_TEST_CASE(a_fixed_batch_takes_the_oldest_and_those_compatible_with_it) {
  Rig rig({.max_batch = 3});
  occupy(rig);
  for (const char* name : {"a", "B", "c", "d", "E", "f"}) {
    rig.submit({.name = name, .way = Way::batch, .key = *name < 'a' ? "upper" : "lower"});
  }
  rig.submit({.name = "g", .way = Way::serial, .key = "lower"});
  rig.submit({.name = "h", .way = Way::batch, .key = "lower"});
  rig.await(rig.submit({.name = "i", .way = Way::batch}));
  BOOST_TEST(rig.ledger.turns_at(Site::step) == "x acd BE fh g i ");
}

BOOST_AUTO_TEST_CASE(a_fixed_batch_never_waits_to_fill_nor_mixes_models) {
  Rig rig;
  rig.get(rig.runtime.load(Rig::kind, ""));
  const Client& alone = rig.run({.name = "a", .way = Way::batch, .cost = 5ms});
  BOOST_TEST((alone.ended_at - alone.submitted_at < 6ms));
  occupy(rig);
  rig.submit({.name = "b", .way = Way::batch}, {.model = "one"});
  rig.submit({.name = "c", .way = Way::batch}, {.model = "two"});
  rig.await_all();
  BOOST_TEST(rig.ledger.turns.size() == 4);
}

BOOST_AUTO_TEST_CASE(a_batch_that_throws_fails_only_the_members_that_it_had_not_finished) {
  Rig rig;
  occupy(rig);
  const Client& finished = rig.submit({.name = "a", .way = Way::batch, .says_finished = true});
  const Client& thrower = rig.submit({.name = "b", .way = Way::batch, .fault = Fault::throws});
  const Client& other = rig.submit({.name = "c", .way = Way::batch});
  const Client& later = rig.submit({.name = "d", .way = Way::serial});
  rig.await_all();
  BOOST_TEST((finished.succeeded() && later.succeeded()));
  BOOST_TEST((thrower.failed_with("scripted") && other.failed_with("scripted")));
}

BOOST_AUTO_TEST_CASE(members_join_a_continuous_batch_in_order_as_places_come_free) {
  Rig rig({.max_batch = 2});
  occupy(rig);
  for (const auto& [name, steps] : {std::pair{"a", 6}, {"b", 1}, {"c", 1}, {"d", 1}}) {
    rig.submit({.name = name, .way = Way::continuous, .steps = steps});
  }
  rig.await_all();
  std::string joined = rig.ledger.turns_at(Site::step);
  std::erase_if(joined, [](char name) { return name == 'a' || name == ' '; });
  BOOST_TEST(joined == "xbcd");
  BOOST_TEST(rig.ledger.turns.size() == 7);
  BOOST_TEST(rig.ledger.batches_opened == 1);
  rig.run({.name = "e", .way = Way::continuous});
  BOOST_TEST(rig.ledger.batches_opened == 2);
}

BOOST_AUTO_TEST_CASE(each_key_has_its_own_batch_up_to_the_limit_and_all_are_stepped) {
  Rig rig({.max_sessions = 2});
  const auto endless = [&](const char* name) -> Client& {
    return rig.submit({.name = name,
                       .way = Way::continuous,
                       .key = name,
                       .steps = Script::endless,
                       .cost = 10ms,
                       .emits_steps = true});
  };
  const Client& first = endless("a");
  const Client& second = endless("b");
  BOOST_TEST(rig.await(endless("c")).failed_with("max_sessions (2)"));
  rig.world.run_for(20s);
  BOOST_TEST(std::min(first.data, second.data) > 700);
}

BOOST_AUTO_TEST_CASE(a_failed_join_ends_one_member_and_a_failed_step_ends_that_batch) {
  Rig rig;
  const Client& member =
      rig.submit({.name = "a", .way = Way::continuous, .steps = Script::endless});
  const Client& other_key =
      rig.submit({.name = "b", .way = Way::continuous, .key = "k", .steps = 500});
  BOOST_TEST(
      rig.run({.name = "c", .way = Way::continuous, .fault = Fault::throws, .site = Site::open})
          .failed_with("scripted"));
  BOOST_TEST(rig.run({.name = "d", .way = Way::continuous, .fault = Fault::fails})
                 .failed_with("scripted error"));
  BOOST_TEST(!member.ending);
  rig.submit({.name = "e", .way = Way::continuous, .fault = Fault::throws});
  rig.await_all();
  BOOST_TEST((member.failed_with("scripted exception") && other_key.succeeded()));
  BOOST_TEST(rig.run({.name = "f", .way = Way::continuous}).succeeded());
}

BOOST_AUTO_TEST_CASE(all_that_is_ready_is_prefilled_together_and_prepared_in_limited_batches) {
  Rig rig({.scheduling = {.prepare_batch_max_items = 2, .finalize_batch_max_items = 3}});
  occupy(rig);
  for (const char* name : {"a", "b", "c", "d", "e"}) rig.submit({.name = name, .steps = 2});
  rig.await_all();
  BOOST_TEST(rig.ledger.turns_at(Site::prepare) == "ab cd e ");
  BOOST_TEST(rig.ledger.turns_at(Site::prefill) == "abcde ");
  BOOST_TEST(rig.ledger.turns_at(Site::finalize) == "abc de ");
}

BOOST_AUTO_TEST_CASE(a_sequence_keeps_its_cache_while_it_postprocesses_and_leaves_the_device_free) {
  for (const std::size_t bytes : {std::size_t{1}, Ledger::cache_bytes}) {
    Rig rig;
    const Client& slow =
        rig.submit({.name = "a", .cost = 1s, .cache_bytes = bytes, .postprocesses = true});
    rig.await_turn(Site::finalize, "a");
    const Client& quick = rig.submit({.name = "b"});
    rig.await_all();
    BOOST_TEST((slow.succeeded() && quick.succeeded()));
    BOOST_TEST((quick.ended_at < slow.ended_at) == (bytes == 1));
  }
}

BOOST_AUTO_TEST_CASE(
    finalize_waits_for_company_without_holding_up_decode_and_a_lone_request_never_waits) {
  Rig rig({.scheduling = {.micro_batch_wait = 50ms, .finalize_batch_wait = 50ms}});
  occupy(rig);
  for (const auto& [name, steps] : {std::pair{"a", 1}, {"b", 20}, {"c", 200}})
    rig.submit({.name = name, .steps = steps});
  rig.await_all();
  BOOST_TEST(rig.ledger.turns_at(Site::finalize) == "ab c ");
  BOOST_TEST((rig.world.now() < 100ms + 210ms));
  const Client& lone = rig.run({.name = "d"});
  BOOST_TEST((lone.ended_at - lone.submitted_at < 5ms));
}

BOOST_AUTO_TEST_CASE(
    a_failed_prefill_spares_the_batch_and_a_failed_step_or_finalize_fails_its_members) {
  Rig rig;
  const Client& member = rig.submit({.name = "a", .steps = Script::endless});
  rig.await_turn(Site::step, "a");
  for (const Site site :
       {Site::open, Site::preprocess, Site::prepare, Site::prefill, Site::finalize}) {
    BOOST_TEST(rig.run({.name = std::to_string(static_cast<int>(site)),
                        .fault = Fault::throws,
                        .site = site})
                   .failed_with("scripted"));
  }
  BOOST_TEST(!member.ending);
  rig.submit({.name = "b", .fault = Fault::throws});
  rig.await_all();
  BOOST_TEST(member.failed_with("scripted exception"));
  BOOST_TEST(rig.state().drained());
}

BOOST_AUTO_TEST_CASE(one_failed_segment_fails_its_request_and_no_other) {
  Rig rig;
  const Client& failing =
      rig.submit({.name = "a", .segments = 30, .fault = Fault::fails, .site = Site::finalize});
  const Client& other = rig.submit({.name = "b", .segments = 30});
  rig.await_all();
  BOOST_TEST((failing.failed_with("scripted error") && other.succeeded()));
}

}  // namespace
}  // namespace troupe::simulation
