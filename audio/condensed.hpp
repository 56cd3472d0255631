#pragma once

#include <span>
#include <vector>

#include "audio/loudness.hpp"

namespace troupe::audio {

/// Sound with its silences cut short. However much digital silence is around it, it is the same.
class Condensed {
 public:
  /// All of `length` samples, with nothing cut.
  explicit Condensed(int length = 0) : kept_{{0, length}}, length_(length) {}
  /// Keeps `margin` samples of silence on each side of every sound, where there are so many.
  Condensed(std::span<const float> sound, int margin);

  std::vector<float> samples_from(std::span<const float> sound) const;
  int length() const { return length_; }
  /// Where a sample of the condensed sound lies in the whole. Those past its end are at its end.
  int original_of(int sample) const;

 private:
  std::vector<Stretch> kept_;
  int length_ = 0;
};

}  // namespace troupe::audio
