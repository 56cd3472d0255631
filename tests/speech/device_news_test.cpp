#include "speech/device_news.hpp"

#include <boost/test/unit_test.hpp>

namespace troupe::speech {
namespace {

using Lines = std::vector<std::string>;

BOOST_AUTO_TEST_CASE(a_fall_to_slower_kernels_is_told_in_one_line_even_unasked) {
  const std::vector<DeviceReport> tried{{"cpu:amx", "2 cores", "linear differs"},
                                        {"cpu:avx2", "2 cores", "attention differs"},
                                        {"cpu:ssse3", "2 cores"}};
  const Lines expected{
      "using the slower cpu:ssse3, since cpu:amx failed its check: linear differs"};
  for (const bool names_choice : {false, true})
    BOOST_TEST(device_news(tried, names_choice) == expected, boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(a_card_that_fails_is_always_told_and_the_choice_only_if_wanted) {
  const std::vector<DeviceReport> tried{{"cuda:0", "T4", "it is lost"}, {"cpu:avx2", "2 cores"}};
  Lines expected{"not using cuda:0 (T4): it is lost"};
  BOOST_TEST(device_news(tried, false) == expected, boost::test_tools::per_element());
  expected.emplace_back("using cpu:avx2 (2 cores)");
  BOOST_TEST(device_news(tried, true) == expected, boost::test_tools::per_element());
}

}  // namespace
}  // namespace troupe::speech
