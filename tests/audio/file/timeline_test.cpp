#include "audio/file/timeline.hpp"

#include <boost/test/unit_test.hpp>

namespace troupe::audio {

BOOST_AUTO_TEST_SUITE(timeline)

BOOST_AUTO_TEST_CASE(jitter_is_ignored_but_small_gaps_add_up) {
  Timeline timeline;
  BOOST_TEST(timeline.place(100, 1) == 0);
  BOOST_TEST(timeline.place(101.0625, 1) == 0);
  BOOST_TEST(timeline.place(101.9375, 1) == 0);
  BOOST_TEST(timeline.place(103.0625, 1) == 0);
  BOOST_TEST(timeline.place(104.125, 1) == 0.125);
}

BOOST_AUTO_TEST_CASE(a_clock_that_is_set_adds_no_silence) {
  Timeline timeline;
  timeline.place(50, 1);
  BOOST_TEST(timeline.place(0, 1) == 0);
  BOOST_TEST(timeline.place(3, 1) == 2);
  BOOST_TEST(!timeline.closed_a_gap());
  BOOST_TEST(timeline.place(1e9, 1) == 0);
  BOOST_TEST(timeline.place(1e9 + 1, 1) == 0);
  BOOST_TEST(timeline.closed_a_gap());
}

BOOST_AUTO_TEST_CASE(silence_in_all_is_limited) {
  Timeline timeline;
  for (int frame = 0; frame < 1000; ++frame) timeline.place(frame * 500.0, 1);
  BOOST_TEST(timeline.length() <= Timeline::max_total_silence + 1000);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace troupe::audio
