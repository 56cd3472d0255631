#include <boost/test/unit_test.hpp>
#include <random>

#include "models/whisper/alignment.hpp"

namespace troupe::whisper {
namespace {

BOOST_AUTO_TEST_CASE(tokens_start_where_their_attention_does_despite_noise_and_spikes) {
  const std::vector<int> starts{0, 12, 20, 47, 55, 80};
  constexpr int stride = 90;
  std::mt19937 random(1);
  std::uniform_real_distribution<float> noise(0, 0.01F);
  AttentionMap map(5, starts.back());
  for (int head = 0; head < 3; ++head) {
    std::vector<float> weights(5 * stride);
    for (float& weight : weights) weight = noise(random);
    for (int token = 0; token < 5; ++token) {
      for (int frame = starts[token]; frame < starts[token + 1]; ++frame) {
        weights[token * stride + frame] += 0.1F;
      }
    }
    weights[4 * stride + 5] = 1;
    map.add_head(weights, stride);
  }
  BOOST_TEST(map.first_frames() == std::vector<int>(starts.begin(), starts.end() - 1));
}

BOOST_AUTO_TEST_CASE(more_tokens_than_frames_and_flat_attention_still_give_a_path) {
  AttentionMap map(4, 1);
  map.add_head(std::vector<float>(4, 0.5F), 1);
  BOOST_TEST(map.first_frames() == std::vector<int>(4, 0));
}

}  // namespace
}  // namespace troupe::whisper
