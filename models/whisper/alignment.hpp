#pragma once

#include <span>
#include <vector>

namespace troupe::whisper {

/// How strongly each token attends to each frame of sound, summed over heads.
class AttentionMap {
 public:
  AttentionMap() = default;
  /// `strength` has a row of `stride` for each token.
  AttentionMap(std::span<const float> strength, int stride, int frames)
      : tokens_(static_cast<int>(strength.size()) / stride),
        frames_(frames),
        stride_(stride),
        strength_(strength.begin(), strength.end()) {}

  /// Each token's first frame, on the monotonic path along which the attention is strongest.
  std::vector<int> first_frames() const;

 private:
  int tokens_ = 0;
  int frames_ = 0;
  int stride_ = 0;
  std::vector<float> strength_;
};

}  // namespace troupe::whisper
