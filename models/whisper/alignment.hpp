#pragma once

#include <span>
#include <vector>

namespace troupe::whisper {

/// How strongly each token attends to each frame of sound, summed over heads.
class AttentionMap {
 public:
  AttentionMap(int tokens, int frames);

  int tokens() const { return tokens_; }

  /// Adds one head's weights, a row of `stride` for each token, once they are standardised across
  /// tokens and smoothed along time.
  void add_head(std::span<const float> weights, int stride);

  /// The frame at which the strongest path that never turns back reaches each token.
  std::vector<int> first_frames() const;

 private:
  int tokens_;
  int frames_;
  std::vector<float> strength_;
};

}  // namespace troupe::whisper
