#include "audio/resampler.hpp"

#include <algorithm>
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <numbers>

#include "troupe/error.hpp"

namespace troupe::audio {
namespace {

std::vector<float> second_of_tone(double hertz, int rate) {
  std::vector<float> samples(rate);
  for (int i = 0; i < rate; ++i) samples[i] = std::sin(2 * std::numbers::pi * hertz * i / rate);
  return samples;
}

std::vector<float> resample(std::span<const float> input, int rate, std::size_t push_size) {
  Resampler resampler(rate, 16000);
  std::vector<float> output;
  for (std::size_t at = 0; at < input.size(); at += push_size) {
    resampler.push(input.subspan(at, std::min(push_size, input.size() - at)), output);
  }
  resampler.finish(output);
  return output;
}

/// Leaves out both ends, where the tone starts and stops with a click.
float largest_difference(const std::vector<float>& a, const std::vector<float>& b) {
  float largest = 0;
  for (int i = 1000; i < 15000; ++i) largest = std::max(largest, std::abs(a.at(i) - b.at(i)));
  return largest;
}

}  // namespace

BOOST_AUTO_TEST_CASE(a_tone_keeps_its_length_and_phase_however_it_is_pushed) {
  for (const int rate : {8000, 11025, 16000, 44100, 44101, 48000}) {
    const auto input = second_of_tone(440, rate);
    const auto output = resample(input, rate, input.size());
    BOOST_TEST(output.size() == 16000);
    BOOST_TEST(largest_difference(output, second_of_tone(440, 16000)) < 1e-3);
    BOOST_CHECK(resample(input, rate, 7) == output);
  }
}

BOOST_AUTO_TEST_CASE(a_tone_too_high_for_the_new_rate_is_removed) {
  const auto output = resample(second_of_tone(9000, 48000), 48000, 1024);
  BOOST_TEST(largest_difference(output, std::vector<float>(16000)) < 1e-3);
}

BOOST_AUTO_TEST_CASE(rates_beyond_the_limits_are_refused) {
  BOOST_CHECK_THROW(Resampler(0, 16000), Error);
  BOOST_CHECK_THROW(Resampler(16000, Resampler::max_rate + 1), Error);
}

}  // namespace troupe::audio
