#include "models/whisper/alignment.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace troupe::whisper {
namespace {

constexpr int median_reach = 3;

// By value, so that the loop around them vectorises.
float lesser(float a, float b) { return a < b ? a : b; }
float greater(float a, float b) { return a > b ? a : b; }

float median_of_seven(const float* values) {
  float v[7] = {values[0], values[1], values[2], values[3], values[4], values[5], values[6]};
  // A sorting network, less the steps that cannot move the middle value.
  constexpr int pairs[][2] = {{0, 5}, {0, 3}, {1, 6}, {2, 4}, {0, 1}, {3, 5}, {2, 6},
                              {2, 3}, {3, 6}, {4, 5}, {1, 4}, {1, 3}, {3, 4}};
#pragma GCC unroll 13
  for (const auto& pair : pairs) {
    const float low = lesser(v[pair[0]], v[pair[1]]);
    v[pair[1]] = greater(v[pair[0]], v[pair[1]]);
    v[pair[0]] = low;
  }
  return v[3];
}

}  // namespace

AttentionMap::AttentionMap(int tokens, int frames)
    : tokens_(tokens), frames_(frames), strength_(static_cast<std::size_t>(tokens) * frames) {}

void AttentionMap::add_head(std::span<const float> weights, int stride) {
  // Weights can be so small that their squares are denormal, which is slow.
  constexpr float gain = 1e15F;
  const auto count = static_cast<float>(tokens_);
  std::vector<float> mean(frames_);
  std::vector<float> scale(frames_);
  for (int token = 0; token < tokens_; ++token) {
    const float* row = &weights[token * stride];
    for (int frame = 0; frame < frames_; ++frame) mean[frame] += row[frame] * (gain / count);
  }
  for (int token = 0; token < tokens_; ++token) {
    const float* row = &weights[token * stride];
    for (int frame = 0; frame < frames_; ++frame) {
      const float deviation = row[frame] * gain - mean[frame];
      scale[frame] += deviation * deviation;
    }
  }
  for (float& value : scale) value = value > 0 ? 1 / std::sqrt(value / count) : 0;

  std::vector<float> mirrored(frames_ + 2 * median_reach);
  float* standard = &mirrored[median_reach];
  for (int token = 0; token < tokens_; ++token) {
    const float* row = &weights[token * stride];
    for (int frame = 0; frame < frames_; ++frame) {
      standard[frame] = (row[frame] * gain - mean[frame]) * scale[frame];
    }
    for (int i = 1; i <= median_reach; ++i) {
      standard[-i] = standard[std::min(i, frames_ - 1)];
      standard[frames_ - 1 + i] = standard[std::max(frames_ - 1 - i, 0)];
    }
    float* strength = &strength_[token * frames_];
    for (int frame = 0; frame < frames_; ++frame)
      strength[frame] += median_of_seven(&mirrored[frame]);
  }
}

// Dynamic time warping.
std::vector<int> AttentionMap::first_frames() const {
  enum Move : std::uint8_t { next_frame, next_token, both };
  constexpr float unreachable = -std::numeric_limits<float>::infinity();
  std::vector<Move> moves(strength_.size());
  std::vector<float> best(frames_, unreachable);
  for (int token = 0; token < tokens_; ++token) {
    float diagonal = token == 0 ? 0 : unreachable;
    float left = unreachable;
    for (int frame = 0; frame < frames_; ++frame) {
      const float above = best[frame];
      const float from_earlier_token = greater(diagonal, above);
      const Move earlier_move = diagonal > above ? both : next_token;
      moves[token * frames_ + frame] = from_earlier_token > left ? earlier_move : next_frame;
      left = best[frame] = greater(from_earlier_token, left) + strength_[token * frames_ + frame];
      diagonal = above;
    }
  }
  std::vector<int> first(tokens_);
  for (int token = tokens_ - 1, frame = frames_ - 1; token >= 0 && frame >= 0;) {
    first[token] = frame;
    const Move move = moves[token * frames_ + frame];
    if (move != next_frame) --token;
    if (move != next_token) --frame;
  }
  return first;
}

}  // namespace troupe::whisper
