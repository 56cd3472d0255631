#include "speech/families/lockstep/stream_profile.hpp"

#include <boost/test/unit_test.hpp>

#include "tests/support/errors.hpp"

namespace troupe::speech {
namespace {

using audio::WindowPlan;
using Numbers = std::vector<std::int64_t>;

const WindowPlan realtime = StreamProfile({}).windows();
const WindowPlan hf = StreamProfile({.startup = "hf"}).windows();

auto is_refused(std::string_view cause, const std::function<void()>& action) {
  return test::fails_with(ErrorCode::invalid_input, {cause}, action);
}

/// Each of the first three windows' begin, end and source needed; then the counts for some lengths.
Numbers figures_of(const WindowPlan& plan) {
  Numbers figures;
  for (const int window : {0, 1, 2}) {
    const auto [begin, end] = plan.timeline_range(window);
    figures.insert(figures.end(), {begin, end, plan.source_range(window).end});
  }
  for (const int length : {0, 39, 40, 1280, 1281, 1320, 16000})
    figures.push_back(plan.window_count(length));
  return figures;
}

BOOST_AUTO_TEST_SUITE(stream_profile)

BOOST_AUTO_TEST_CASE(gives_the_windows_of_each_startup) {
  BOOST_TEST(figures_of(realtime) == (Numbers{0, 23080, 40, 22200, 24360, 1320, 23480, 25640, 2600,
                                              14, 14, 15, 15, 15, 16, 27}),
             boost::test_tools::per_element());
  BOOST_TEST(figures_of(hf) == (Numbers{0, 28200, 5160, 27320, 29480, 6440, 28600, 30760, 7720, 11,
                                        12, 12, 12, 13, 13, 24}),
             boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(counts_windows_for_every_delay) {
  for (int delay = 1; delay <= 30; ++delay) {
    for (const std::int64_t length : Numbers{0, 39, 40, 1279, 1280, 99'999, 5'000'000'000}) {
      BOOST_TEST(StreamProfile({"realtime18", delay}).windows().window_count(length) ==
                 (length + (delay + 11) * 1280 - 40) / 1280 + 1);
      BOOST_TEST(StreamProfile({"hf", delay}).windows().window_count(length) ==
                 (length + 1279) / 1280 + 11);
    }
  }
}

BOOST_AUTO_TEST_CASE(gives_the_prompt_and_the_policy) {
  std::vector<int> prompt{151644, 151668};
  prompt.resize(18, 151665);
  BOOST_TEST(StreamProfile({}).prompt() == prompt);
  BOOST_TEST(StreamProfile({}).eof_policy() ==
             "official_complete_centered_window_delay_plus_11_silence_tokens");
  const StreamProfile chinese({.startup = "hf", .language_id = 151667});
  prompt[1] = 151667;
  prompt.resize(22, 151665);
  BOOST_TEST(chinese.prompt() == prompt);
  BOOST_TEST(chinese.eof_policy() == "hf_diagnostic_ceil_audio_plus_11_emissions");
}

BOOST_AUTO_TEST_CASE(refuses_wrong_settings_and_numbers) {
  BOOST_TEST(is_refused("startup", [] { StreamProfile({.startup = "fast"}); }));
  BOOST_TEST(is_refused("delay_tokens", [] { StreamProfile({.delay_tokens = 0}); }));
  BOOST_TEST(is_refused("delay_tokens", [] { StreamProfile({.delay_tokens = 31}); }));
  BOOST_TEST(is_refused("language_id", [] { StreamProfile({.language_id = 151665}); }));
  BOOST_TEST(is_refused("gear", [] { StreamProfile({.gear = 6}); }));
  BOOST_TEST(is_refused("window -1", [] { realtime.timeline_range(-1); }));
  BOOST_TEST(is_refused("length of -1", [] { realtime.window_count(-1); }));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace
}  // namespace troupe::speech
