#include <boost/test/unit_test.hpp>
#include <cmath>
#include <numeric>

#include "cpu/cpu_backend.hpp"
#include "fixtures/small_whisper.hpp"

namespace troupe::whisper {
namespace {

using fixtures::logits_of;

float distance(const std::vector<float>& left, const std::vector<float>& right) {
  return std::transform_reduce(left.begin(), left.end(), right.begin(), 0.0F, std::plus(),
                               [](float a, float b) { return std::abs(a - b); });
}

std::unique_ptr<compute::Backend> fast(bool int8) {
  return cpu::make_backend(cpu::instruction_sets().front(), int8, 2);
}

BOOST_AUTO_TEST_CASE(thinning_keeps_a_second_and_128_frames_that_weigh_what_the_rest_did) {
  const Frames frames = thinned_window(357, 1500);
  BOOST_TEST(frames.size() == 535);
  BOOST_TEST(frames.positions[406] == 406);
  BOOST_TEST(frames.positions[407] == 411);
  float weight = 0;
  for (const float bias : frames.key_bias) weight += std::exp(bias);
  BOOST_TEST(weight == 1500, boost::test_tools::tolerance(1e-4F));
  BOOST_TEST(!thinned_window(1322, 1500).thinned());
  BOOST_TEST(thinned_window(1321, 1500).size() == 1499);
}

BOOST_AUTO_TEST_CASE(a_whole_end_keeps_each_of_the_last_frames_with_its_own_weight) {
  const Frames frames = thinned_window(850, 1500, {.whole_end = 128, .shortest_run = 8});
  BOOST_TEST_REQUIRE(frames.size() == 900 + 59 + 128);
  BOOST_TEST((frames.positions[958] == 1368 && frames.positions[959] == 1372));
  BOOST_TEST((frames.key_bias[958] == std::log(8.0F) && frames.key_bias[959] == 0));
  BOOST_TEST(frames.positions.back() == 1499);
}

BOOST_AUTO_TEST_CASE(a_thinned_window_gives_the_full_ones_logits_only_with_its_bias) {
  const auto full = logits_of(*fast(false), {full_window(30, 400)});
  Frames thin = thinned_window(30, 400);
  const float with_bias = distance(logits_of(*fast(false), {thin}), full);
  std::ranges::fill(thin.key_bias, 0);
  BOOST_TEST(20 * with_bias < distance(logits_of(*fast(false), {thin}), full));
}

BOOST_AUTO_TEST_CASE(the_cpu_gives_the_references_logits) {
  BOOST_TEST(fixtures::error_in_logits(*fast(false)) < 1e-5F);
}

BOOST_AUTO_TEST_CASE(a_batch_changes_no_bit_of_a_members_logits) {
  const Frames own = thinned_window(30, 400);
  for (const bool int8 : {false, true}) {
    BOOST_TEST(logits_of(*fast(int8), {own}) ==
               logits_of(*fast(int8), {thinned_window(1, 400), full_window(77, 400), own}));
  }
}

}  // namespace
}  // namespace troupe::whisper
