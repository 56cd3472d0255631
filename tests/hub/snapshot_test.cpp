#include <boost/test/unit_test.hpp>

#include "tests/hub/hub_fixture.hpp"

namespace troupe::test {
namespace {

namespace fs = std::filesystem;

/// Root may write anywhere, so a test for a read-only cache compares these instead.
std::map<fs::path, fs::file_time_type> write_times(const fs::path& folder) {
  std::map<fs::path, fs::file_time_type> times;
  for (const auto& entry : fs::recursive_directory_iterator(folder))
    times[entry.path()] = entry.last_write_time();
  return times;
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(snapshots, HubFixture)

BOOST_AUTO_TEST_CASE(lays_the_cache_out_as_python_does) {
  BOOST_TEST(fetch() == snapshot());
  BOOST_TEST(has_every_file(snapshot()));
  BOOST_TEST(read_whole_file(ref) == hub.commit);
  BOOST_TEST(fs::read_symlink(snapshot() / weights) == "../../blobs/" + hub.hash_of(weights));
  BOOST_TEST(!fs::exists(partial()));
}

BOOST_AUTO_TEST_CASE(pins_one_commit_for_all_files) {
  fetch();
  const auto requests = hub.requests();
  for (std::size_t i = 1; i < requests.size(); ++i) BOOST_TEST(requests[i].revision == hub.commit);
}

BOOST_AUTO_TEST_CASE(a_cached_model_needs_no_network_no_lock_and_no_write) {
  hub.files.erase("generation_config.json");
  fetch();
  fs::remove_all(settings.cache / ".locks");
  const auto requests = hub.requests().size();
  const auto times = write_times(scratch.path());

  BOOST_TEST(fetch() == snapshot());
  BOOST_TEST(hub.requests().size() == requests);
  BOOST_TEST((write_times(scratch.path()) == times));
}

BOOST_AUTO_TEST_CASE(offline_names_what_is_missing) {
  fetch();
  const auto requests = hub.requests().size();
  settings.offline = true;
  BOOST_TEST(fetch() == snapshot());
  fs::remove(blob());
  BOOST_TEST(fetch_fails({"HF_HUB_OFFLINE", "acme/whisper", weights}));
  fs::remove_all(repository);
  BOOST_TEST(fetch_fails({"HF_HUB_OFFLINE", settings.cache.native()}));
  BOOST_TEST(hub.requests().size() == requests);
}

BOOST_AUTO_TEST_CASE(completes_a_partial_snapshot_at_its_own_commit) {
  hub.older_commit = std::string(40, 'a');
  const fs::path older = repository / "snapshots" / hub.older_commit;
  write_whole_file(ref, hub.older_commit);
  write_whole_file(older / weights, hub.files[weights]);
  fs::create_symlink("../../blobs/gone", older / "tokenizer.json");

  BOOST_TEST(fetch() == older);
  BOOST_TEST(has_every_file(older));
  BOOST_TEST(hub.download_starts(weights).empty());
}

BOOST_AUTO_TEST_CASE(moves_on_from_a_commit_that_the_hub_has_lost) {
  fetch();
  fs::remove(snapshot() / "tokenizer.json");
  hub.commit = std::string(40, 'd');
  BOOST_TEST(fetch() == snapshot());
  BOOST_TEST(read_whole_file(ref) == hub.commit);
  BOOST_TEST(hub.download_starts(weights) == Starts{0});
}

BOOST_AUTO_TEST_CASE(an_optional_file_is_fetched_if_it_can_be) {
  fetch();
  fs::remove(snapshot() / "generation_config.json");
  hub.tamper = [](const Request&, Reply& reply) { reply = {.status = 503}; };
  BOOST_TEST(fetch() == snapshot());
  hub.tamper = {};
  BOOST_TEST(has_every_file(fetch()));
}

BOOST_AUTO_TEST_CASE(a_404_that_is_not_the_hubs_word_on_the_file_is_not_remembered) {
  hub.tamper = [](const Request& request, Reply& reply) {
    if (request.file == "generation_config.json") reply = {.status = 404};
  };
  BOOST_TEST(!has_every_file(fetch()));
  BOOST_TEST(!fs::exists(repository / ".no_exist"));
  hub.tamper = {};
  BOOST_TEST(has_every_file(fetch()));
}

BOOST_AUTO_TEST_CASE(replaces_a_ref_that_is_no_commit) {
  write_whole_file(ref, "../../elsewhere");
  BOOST_TEST(fetch() == snapshot());
  BOOST_TEST(read_whole_file(ref) == hub.commit);
}

BOOST_AUTO_TEST_CASE(names_a_cache_that_cannot_be_written) {
  write_whole_file(settings.cache, "a file in the way");
  BOOST_TEST(fetch_fails({settings.cache.native(), "HF_HOME"}));
}

BOOST_AUTO_TEST_CASE(an_unknown_model_leaves_nothing_behind) {
  hub.files.clear();
  BOOST_TEST(fetch_fails({"no model acme/whisper", "no folder"}));
  BOOST_TEST(fs::is_empty(scratch.path()));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
