#include <boost/test/unit_test.hpp>

#include "tests/hub/hub_fixture.hpp"

namespace troupe::test {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

BOOST_FIXTURE_TEST_SUITE(hub_client, HubFixture)

BOOST_AUTO_TEST_CASE(resumes_as_long_as_each_attempt_gains) {
  tamper_with_weights([](const Request&, Reply& reply) { reply.body.resize(60'000); });
  BOOST_TEST(has_every_file(fetch()));
  BOOST_TEST(hub.download_starts(weights) == Starts({0, 60'000, 120'000, 180'000, 240'000}));
}

BOOST_AUTO_TEST_CASE(starts_again_when_the_range_is_ignored) {
  write_whole_file(partial(), hub.files[weights].substr(0, 5000));
  tamper_with_weights(
      [&](const Request&, Reply& reply) { reply = {.body = hub.files.at(weights)}; });
  BOOST_TEST(has_every_file(fetch()));
  BOOST_TEST(hub.download_starts(weights) == Starts{5000});
}

BOOST_AUTO_TEST_CASE(starts_again_when_the_range_is_refused_or_another_is_sent) {
  for (const int status : {416, 206}) {
    fs::remove_all(repository);
    write_whole_file(partial(), hub.files[weights].substr(0, 5000));
    tamper_with_weights([status](const Request& request, Reply& reply) {
      if (request.first_byte > 0)
        reply = {.status = status, .fields = {{"Content-Range", "bytes 50-52/300000"}}};
    });
    BOOST_TEST(has_every_file(fetch()));
  }
  BOOST_TEST(hub.download_starts(weights) == Starts({5000, 0, 5000, 0}));
}

BOOST_AUTO_TEST_CASE(gives_up_on_a_server_that_always_breaks_at_one_place) {
  tamper_with_weights([](const Request&, Reply& reply) { reply = {.body = "start"}; });
  BOOST_TEST(fetch_fails({weights, "ended early"}));
  BOOST_TEST(hub.download_starts(weights).size() == 4U);
}

BOOST_AUTO_TEST_CASE(gives_up_on_a_stalled_transfer) {
  settings.stall_timeout = 500ms;
  settings.max_attempts = 1;
  tamper_with_weights([](const Request&, Reply& reply) { reply = {.stall = true}; });
  BOOST_TEST(fetch_fails({weights, "stalled"}));
}

BOOST_AUTO_TEST_CASE(refuses_more_bytes_than_were_announced) {
  tamper_with_weights(
      [](const Request&, Reply& reply) { reply = {.body = reply.body + reply.body}; });
  BOOST_TEST(fetch_fails({weights, "more than"}));
  BOOST_TEST(read_whole_file(partial()).empty());
}

BOOST_AUTO_TEST_CASE(learns_the_size_from_the_download_if_a_mirror_does_not_tell_it_before) {
  write_whole_file(partial(), hub.files[weights].substr(0, 5000));
  hub.tamper = [](const Request& request, Reply& reply) {
    reply.fields.erase("Content-Length");
    if (request.first_byte == 5000) reply.body.resize(1000);
  };
  BOOST_TEST(has_every_file(fetch()));
  BOOST_TEST(hub.download_starts(weights) == Starts({5000, 6000}));
}

BOOST_AUTO_TEST_CASE(a_file_whose_size_is_never_told_is_judged_by_its_hash) {
  hub.tamper = [](const Request& request, Reply& reply) {
    reply.fields.erase("Content-Length");
    if (request.file == weights) reply.body.resize(1000);
  };
  BOOST_TEST(fetch_fails({weights, "hash"}));

  hub.tamper = [](const Request&, Reply& reply) { reply.fields.erase("Content-Length"); };
  DownloadProgress last;
  BOOST_TEST(has_every_file(fetch([&](const DownloadProgress& progress) {
    last = progress;
    return true;
  })));
  BOOST_TEST(last.bytes_done == weights_size);
  BOOST_TEST(last.bytes_total == weights_size);
}

BOOST_AUTO_TEST_CASE(asks_a_store_only_for_content_also_when_the_redirect_has_no_size) {
  MockHub store;
  store.files = hub.files;
  store.tamper = [](const Request& request, Reply& reply) {
    if (request.method == "HEAD") reply = {.status = 403};
  };
  hub.tamper = [&](const Request& request, Reply& reply) {
    reply = {.status = 302,
             .fields = {{"Location", store.url() + "/acme/whisper/resolve/main/" + request.file},
                        {"X-Repo-Commit", hub.commit},
                        {"X-Linked-Etag", hub.hash_of(request.file)}}};
  };
  BOOST_TEST(has_every_file(fetch()));
}

BOOST_AUTO_TEST_CASE(tries_again_after_a_server_error_but_not_after_a_refusal) {
  hub.tamper = [](const Request&, Reply& reply) { reply = {.status = 503}; };
  BOOST_TEST(fetch_fails({"acme/whisper", "503"}));
  BOOST_TEST(hub.requests().size() == 3U);
  hub.tamper = [](const Request&, Reply& reply) { reply = {.status = 401}; };
  BOOST_TEST(fetch_fails({"acme/whisper", "401", "HF_TOKEN"}));
  BOOST_TEST(hub.requests().size() == 4U);
}

BOOST_AUTO_TEST_CASE(reports_progress_and_stops_when_asked) {
  tamper_with_weights([](const Request&, Reply& reply) {
    reply.body.resize(5000);
    reply.stall = true;
  });
  DownloadProgress last;
  BOOST_TEST(fails_with(ErrorCode::stopped, {"acme/whisper"}, [&] {
    fetch([&](const DownloadProgress& progress) {
      last = progress;
      return progress.bytes_done < 5000;
    });
  }));
  BOOST_TEST(last.model == "acme/whisper");
  BOOST_TEST(last.file == weights);
  BOOST_TEST(last.bytes_total == weights_size);
  BOOST_TEST(fs::file_size(partial()) == 5000U);
}

BOOST_AUTO_TEST_CASE(takes_the_hash_from_the_redirect_and_keeps_the_token_from_the_store) {
  MockHub store;
  store.files = hub.files;
  store.tamper = [](const Request&, Reply& reply) { reply.fields["ETag"] = std::string(64, '0'); };
  hub.tamper = [&](const Request& request, Reply& reply) {
    if (request.file != weights) return;
    reply = {.status = 302,
             .fields = {{"Location", store.url() + "/acme/whisper/resolve/main/" + weights},
                        {"X-Repo-Commit", hub.commit},
                        {"X-Linked-Etag", '"' + hub.hash_of(weights) + '"'},
                        {"X-Linked-Size", std::to_string(weights_size)}},
             .body = "Found. Redirecting."};
  };
  settings.token = "secret";
  write_whole_file(partial(), hub.files[weights].substr(0, 5000));

  BOOST_TEST(has_every_file(fetch()));
  BOOST_TEST(store.download_starts(weights) == Starts{5000});
  for (const Request& request : hub.requests())
    BOOST_TEST(request.authorization == "Bearer secret");
  for (const Request& request : store.requests()) BOOST_TEST(request.authorization.empty());
}

BOOST_AUTO_TEST_CASE(keeps_the_token_on_a_redirect_within_the_hub) {
  hub.older_commit = "moved";
  hub.tamper = [&](const Request& request, Reply& reply) {
    if (request.revision == "moved") return;
    reply = {.status = 307,
             .fields = {{"Location", "/acme/whisper/resolve/moved/" + request.file},
                        {"Content-Length", "5"},
                        {"X-Repo-Commit", hub.commit},
                        {"X-Linked-Etag", "W/\"" + hub.hash_of(request.file) + '"'}},
             .body = "moved"};
  };
  settings.token = "secret";
  BOOST_TEST(has_every_file(fetch()));
  for (const Request& request : hub.requests())
    BOOST_TEST(request.authorization == "Bearer secret");
}

BOOST_AUTO_TEST_CASE(follows_no_redirect_to_a_local_file_or_in_a_circle) {
  write_whole_file(scratch / "local", hub.files[weights]);
  for (const std::string& location :
       {"file://" + (scratch / "local").string(), std::string(weights)}) {
    tamper_with_weights([&](const Request&, Reply& reply) {
      reply = {.status = 302, .fields = {{"Location", location}}};
    });
    BOOST_TEST(fetch_fails({"cannot fetch", weights}));
  }
}

BOOST_AUTO_TEST_CASE(writes_nothing_for_a_description_that_cannot_be_trusted) {
  const std::array<std::string, 3> cases[] = {
      {"X-Repo-Commit", "../../../" + std::string(31, 'c'), "commit"},
      {"X-Repo-Commit", "", "commit"},
      {"ETag", "../../../" + std::string(31, 'e'), "hash"},
      {"X-Linked-Size", "-1", "size"},
      {"X-Linked-Size", "999999999999999", "limit"}};
  for (const auto& spoilt : cases) {
    hub.tamper = [&](const Request&, Reply& reply) { reply.fields[spoilt[0]] = spoilt[1]; };
    BOOST_TEST(fetch_fails({"config.json", spoilt[2]}));
    BOOST_TEST(fs::is_empty(scratch.path()));
  }
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
