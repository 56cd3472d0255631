#include "audio/condensed.hpp"

#include <algorithm>
#include <cmath>

namespace troupe::audio {
namespace {

/// What lies between the runs of zeros at the ends. A lossy codec leaves them not quite zero.
Stretch without_zeros(std::span<const float> sound) {
  float peak = 0;
  for (const float sample : sound) peak = std::max(peak, std::abs(sample));
  const auto is_sound = [&](float sample) { return std::abs(sample) > peak * 0x1p-14F; };
  const auto first = std::ranges::find_if(sound, is_sound);
  const auto end = std::find_if(sound.rbegin(), std::reverse_iterator(first), is_sound).base();
  return {static_cast<int>(first - sound.begin()), static_cast<int>(end - sound.begin())};
}

}  // namespace

Condensed::Condensed(std::span<const float> sound, int margin) {
  const Stretch whole = without_zeros(sound);
  int from = whole.begin;
  const auto keep_until = [&](int end) {
    if (end <= from) return;
    kept_.push_back({from, end});
    length_ += end - from;
  };
  for (const Stretch silence : Loudness(sound.subspan(whole.begin, whole.length())).silences()) {
    const int begin = silence.begin == 0 ? 0 : silence.begin + margin;
    const int end = silence.end == whole.length() ? silence.end : silence.end - margin;
    if (end <= begin) continue;
    keep_until(whole.begin + begin);
    from = whole.begin + end;
  }
  keep_until(whole.end);
}

std::vector<float> Condensed::samples_from(std::span<const float> sound) const {
  std::vector<float> samples;
  samples.reserve(length_);
  for (const auto [begin, end] : kept_)
    samples.insert(samples.end(), sound.begin() + begin, sound.begin() + end);
  return samples;
}

int Condensed::original_of(int sample) const {
  for (const Stretch stretch : kept_) {
    if (sample < stretch.length()) return stretch.begin + sample;
    sample -= stretch.length();
  }
  return kept_.empty() ? 0 : kept_.back().end;
}

}  // namespace troupe::audio
