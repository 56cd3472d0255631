#include <boost/test/unit_test.hpp>

#include "tests/hub/hub_fixture.hpp"

namespace troupe::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

struct RefusalFixture : HubFixture {
  using Fields = std::map<std::string, std::string>;
  using Notices = std::vector<std::string>;

  fs::path fetch_with_notices() {
    return fetch([this](const DownloadProgress& progress) {
      if (!progress.notice.empty()) notices.push_back(progress.notice);
      return true;
    });
  }

  /// What the user is told of such a refusal. The wait is then stopped, before another request.
  std::string notice_of(int status, const Fields& fields) {
    hub.tamper = [=](const Request&, Reply& reply) { reply = {status, fields}; };
    const std::size_t requests = hub.requests().size();
    std::string notice;
    BOOST_TEST(fails_with(ErrorCode::stopped, {"acme/whisper"}, [&] {
      fetch([&](const DownloadProgress& progress) {
        if (notice.empty()) notice = progress.notice;
        return notice.empty() || !progress.notice.empty();
      });
    }));
    BOOST_TEST(hub.requests().size() == requests + 1);
    return notice;
  }

  Notices notices;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(refusals, RefusalFixture)

BOOST_AUTO_TEST_CASE(tells_the_user_of_the_wait_that_the_hub_asks_for_and_can_be_stopped_in_it) {
  const std::string told = "the hub answered HTTP 429; trying again in ";
  BOOST_TEST(notice_of(429, {{"RateLimit", R"("api";r=0;t=55)"}, {"Retry-After", "9"}}) ==
             told + "55 s");
  BOOST_TEST(notice_of(429, {{"RateLimit", R"("a";r=0;t=5, "b"; t=70; r=0, "c";r=1;t=99)"}}) ==
             told + "70 s");
  BOOST_TEST(notice_of(429, {{"RateLimit", R"("api";r=3;t=55)"}, {"Retry-After", "9"}}) ==
             told + "9 s");
  BOOST_TEST(notice_of(503, {{"Retry-After", "120"}, {"X-Error-Message", "Back soon"}}) ==
             "the hub answered HTTP 503 (Back soon); trying again in 120 s");
}

BOOST_AUTO_TEST_CASE(asks_again_no_sooner_than_it_was_told) {
  std::vector<std::chrono::steady_clock::time_point> times;
  tamper_with_weights([&](const Request&, Reply& reply) {
    times.push_back(std::chrono::steady_clock::now());
    if (times.size() == 1) reply = {.status = 429, .fields = {{"Retry-After", "1"}}};
  });
  BOOST_TEST(has_every_file(fetch_with_notices()));
  BOOST_TEST(hub.download_starts(weights) == Starts({0, 0}));
  BOOST_TEST((times.at(1) - times.at(0) >= 1s));
  BOOST_TEST(notices == Notices{"the hub answered HTTP 429; trying again in 1 s"});
}

BOOST_AUTO_TEST_CASE(outlasts_more_refusals_than_other_failures_are_allowed) {
  hub.tamper = [&](const Request&, Reply& reply) {
    if (hub.requests().size() <= 5) reply = {.status = 429};
  };
  BOOST_TEST(has_every_file(fetch_with_notices()));
  BOOST_TEST(notices.size() == 5U);
}

BOOST_AUTO_TEST_CASE(the_waits_have_one_limit_together) {
  settings.rate_limit_timeout = 2ms + 4ms + 8ms + 16ms;
  hub.tamper = [](const Request&, Reply& reply) { reply = {.status = 429}; };
  BOOST_TEST(fetch_fails({"config.json", "429", "limited", "HF_TOKEN"}));
  BOOST_TEST(hub.requests().size() == 5U);
}

BOOST_AUTO_TEST_CASE(a_wait_beyond_the_limit_is_not_begun) {
  for (const char* wait : {"3600", "9000000000000000000", "Fri, 01 Jan 2100 00:00:00 GMT"}) {
    hub.tamper = [=](const Request&, Reply& reply) { reply = {429, {{"Retry-After", wait}}}; };
    BOOST_TEST(fetch_fails({"429", "asks for", "limited to 900 s"}));
  }
  BOOST_TEST(hub.requests().size() == 3U);
}

BOOST_AUTO_TEST_CASE(a_cached_model_does_not_wait_for_an_optional_file) {
  fetch();
  fs::remove(snapshot() / "generation_config.json");
  hub.tamper = [](const Request&, Reply& reply) { reply = {429, {{"Retry-After", "1"}}}; };
  BOOST_TEST(fetch([](const DownloadProgress& progress) { return progress.notice.empty(); }) ==
             snapshot());
}

BOOST_AUTO_TEST_CASE(a_public_model_is_fetched_without_a_token_that_has_expired) {
  settings.token = "expired";
  hub.tamper = [](const Request& request, Reply& reply) {
    if (!request.authorization.empty()) reply = {401, {{"X-Error-Message", "It has expired"}}};
  };
  BOOST_TEST(has_every_file(fetch_with_notices()));
  BOOST_TEST(std::ranges::count(hub.requests(), "Bearer expired", &Request::authorization) == 1);
  BOOST_TEST(
      notices ==
      Notices{"the hub refused the token with HTTP 401 (It has expired); trying without it"});
}

BOOST_AUTO_TEST_CASE(for_a_private_model_the_error_says_why_the_token_was_refused) {
  settings.token = "expired";
  hub.tamper = [](const Request& request, Reply& reply) {
    reply = {401,
             {{"X-Error-Message", request.authorization.empty() ? "Log in" : "It has expired"}}};
  };
  BOOST_TEST(fetch_fails({"Log in", "It has expired", "HF_TOKEN"}));
  BOOST_TEST(hub.requests().size() == 2U);
}

BOOST_AUTO_TEST_CASE(the_hubs_message_is_short_and_cannot_steer_a_terminal) {
  hub.tamper = [](const Request&, Reply& reply) {
    reply = {403, {{"X-Error-Message", "\x1B[2JGated" + std::string(5000, '!')}}};
  };
  BOOST_TEST(fetch_fails({"403 (\\x1B[2JGated" + std::string(291, '!') + ")"}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
