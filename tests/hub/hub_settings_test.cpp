#include "hub/hub_settings.hpp"

#include <boost/test/unit_test.hpp>

#include "tests/hub/scoped_variables.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/support/whole_files.hpp"

namespace troupe::test {
namespace {

struct SettingsFixture {
  SettingsFixture() { variables.set("HOME", home.path()); }

  hub::HubSettings with(const std::string& name, const std::string& value) {
    variables.set(name, value);
    return hub::hub_settings_from_environment();
  }

  ScratchFolder home;
  ScopedVariables variables;
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(hub_settings, SettingsFixture)

BOOST_AUTO_TEST_CASE(each_cache_variable_beats_the_one_before) {
  BOOST_TEST(with("HF_HOME", "").cache == home / ".cache/huggingface/hub");
  BOOST_TEST(with("XDG_CACHE_HOME", home / "xdg").cache == home / "xdg/huggingface/hub");
  BOOST_TEST(with("HF_HOME", "~/hf").cache == home / "hf/hub");
  BOOST_TEST(with("HF_HUB_CACHE", home / "models").cache == home / "models");
}

BOOST_AUTO_TEST_CASE(the_token_comes_from_the_variable_or_else_the_file) {
  BOOST_TEST(with("HF_HOME", home.path()).token.empty());
  write_whole_file(home / "token", "from_file\n");
  BOOST_TEST(with("HF_TOKEN", "").token == "from_file");
  BOOST_TEST(with("HF_TOKEN", " from_variable\r\nX-Other: field").token == "from_variable");
}

BOOST_AUTO_TEST_CASE(no_token_is_sent_if_implicit_ones_are_disabled) {
  write_whole_file(home / ".cache/huggingface/token", "from_file");
  BOOST_TEST(with("HF_HUB_DISABLE_IMPLICIT_TOKEN", "0").token == "from_file");
  BOOST_TEST(with("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1").token.empty());
  BOOST_TEST(with("HF_TOKEN", "from_variable").token.empty());
}

BOOST_AUTO_TEST_CASE(offline_takes_the_words_that_python_takes) {
  for (const char* yes : {"1", "true", "ON", "Yes"})
    BOOST_TEST(with("HF_HUB_OFFLINE", yes).offline);
  for (const char* no : {"", "0", "false"}) BOOST_TEST(!with("HF_HUB_OFFLINE", no).offline);
}

BOOST_AUTO_TEST_CASE(timeouts_stay_within_their_limit) {
  BOOST_TEST(with("HF_HUB_DOWNLOAD_TIMEOUT", "7").stall_timeout.count() == 7000);
  for (const char* huge : {"1500000000", "99999999999999999999999"})
    BOOST_TEST(with("HF_HUB_ETAG_TIMEOUT", huge).answer_timeout.count() == 300'000);
  for (const char* invalid : {"0", "-5", "soon"})
    BOOST_TEST(with("HF_HUB_ETAG_TIMEOUT", invalid).answer_timeout.count() == 10'000);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::test
