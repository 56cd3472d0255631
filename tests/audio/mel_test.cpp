#include "audio/mel.hpp"

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <numbers>

namespace troupe::audio {
namespace {

BOOST_AUTO_TEST_CASE(a_tone_has_the_values_that_transformers_gives_it) {
  std::vector<float> tone(1600);
  for (std::size_t i = 0; i < tone.size(); ++i) {
    tone[i] = static_cast<float>(0.25 * std::sin(2 * std::numbers::pi * 1000 * i / 16000));
  }
  struct Expected {
    int bins;
    int loudest_bin;
    float first, middle, last, padding;
  };
  for (const auto& expected : {Expected{80, 26, 1.12786F, 1.43965F, 0.35467F, -0.56035F},
                               Expected{128, 42, 0.51541F, 1.47445F, 0.37887F, -0.52555F}}) {
    const auto mel = MelSpectrogram(expected.bins).compute(tone, 2, 3000);
    BOOST_TEST_REQUIRE(mel.size() == 13U * expected.bins);
    const auto at = [&](int row) { return mel[row * expected.bins + expected.loudest_bin]; };
    const auto close = boost::test_tools::tolerance(1e-4F);
    BOOST_TEST(at(0) == expected.first, close);
    BOOST_TEST(at(5) == expected.middle, close);
    BOOST_TEST(at(11) == expected.last, close);
    BOOST_TEST(at(12) == expected.padding, close);
  }
}

}  // namespace
}  // namespace troupe::audio
