#include "speech/asr/live/draft_schedule.hpp"

#include <boost/test/unit_test.hpp>

namespace troupe::speech {
namespace {

constexpr std::int64_t millisecond = speech_sample_rate / 1000;

/// When drafts start in the first 10 s of a turn whose voice begins at 1 s. All times are in ms.
std::vector<int> drafts(int each_takes, int first_text_at, int voice_ends_at = 10'000) {
  DraftSchedule schedule;
  std::vector<int> starts;
  for (int now = 1000; now < 10'000; now += 10) {
    const LatestVoice voice{1000 * millisecond, std::min(now, voice_ends_at) * millisecond};
    if (!schedule.is_due(0, now * millisecond, voice)) continue;
    starts.push_back(now);
    schedule.note_start(now * millisecond);
    now += each_takes;
    schedule.note_result(now * millisecond, now >= first_text_at);
  }
  return starts;
}

BOOST_AUTO_TEST_CASE(drafts_come_often_only_until_the_first_text) {
  const auto starts = drafts(30, 1700);
  BOOST_TEST(std::vector(starts.begin(), starts.begin() + 4) ==
             std::vector({1500, 1600, 1700, 2300}));
}

BOOST_AUTO_TEST_CASE(drafts_that_give_no_text_grow_rare_too) {
  const auto starts = drafts(30, 10'000);
  BOOST_TEST(starts.back() - starts.at(starts.size() - 2) == 600);
}

BOOST_AUTO_TEST_CASE(a_busy_device_gets_few_drafts) {
  BOOST_TEST(drafts(1000, 3000) == std::vector({1500, 3500}));
}

BOOST_AUTO_TEST_CASE(two_drafts_follow_the_end_of_the_voice) {
  BOOST_TEST(drafts(30, 0, 2000) == std::vector({1500, 2100, 2700}));
}

}  // namespace
}  // namespace troupe::speech
