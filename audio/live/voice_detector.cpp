#include "audio/live/voice_detector.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "troupe/audio_source.hpp"

namespace troupe::audio {
namespace {

constexpr int fft_size = 1024;  // Long enough to see between the harmonics of mains hum.
constexpr int first_bin = 200 * fft_size / speech_sample_rate + 1;
// A frame is the middle of its window.
constexpr int window_delay = (fft_size - VoiceDetector::frame_samples) / 2;

constexpr int smoothing_frames = 5;
constexpr int frames_before = 75;  // In 1.5 s, even fast talk falls quiet once at each frequency.
constexpr int frames_after = 30;   // A sound that stays the same for longer is noise.
static_assert((frames_after + 1) * VoiceDetector::frame_samples + window_delay <=
              VoiceDetector::longest_delay);

constexpr float least_power = 2e-5F;  // That of white noise at -73 dB.
// Sound about 35 dB below a recent voice is taken for its echo or breath. That bound falls by 6 dB
// each second.
constexpr float hidden_share = 3e-6F;
constexpr float peak_decay = 0.973F;
// How far all frequencies may rise together and still be noise, as when a fan turns.
constexpr float most_swell = 16;
constexpr float faint_share = 0.7F;  // Of a clear voice's prominence.

/// In dB: 3 at 0, 4.5 at one half and 24 at 1. Noise alone is about 2, and seldom passes 3.5.
float prominence_needed(float threshold) { return 3 + 21 * std::pow(threshold, 3.8F); }

}  // namespace

VoiceDetector::VoiceDetector() : spectrum_(fft_size), window_(fft_size), frames_(frames_before) {}

void VoiceDetector::push(std::span<const float> frame) {
  window_.erase(window_.begin(), window_.begin() + frame_samples);
  window_.insert(window_.end(), frame.begin(), frame.end());
  position_ += frame_samples;
  ++undecided_;

  Frame& newest = frames_.emplace_back();
  // The limit keeps sums finite, whatever the samples are.
  std::ranges::transform(spectrum_.of(window_).subspan(first_bin, bins), newest.power.begin(),
                         [](float power) { return power < 1e12F ? power : 1e12F; });
  for (auto recent = frames_.end() - smoothing_frames; recent != frames_.end(); ++recent) {
    for (int bin = 0; bin < bins; ++bin)
      newest.smoothed[bin] += recent->power[bin] / smoothing_frames;
  }
  recent_peak_ = std::max({least_power, peak_decay * recent_peak_, std::ranges::max(newest.power)});
  newest.least_heard = std::max(least_power, hidden_share * recent_peak_);
}

std::optional<VoiceDetector::Verdict> VoiceDetector::next_verdict(float threshold, bool goes_on) {
  if (!undecided()) return std::nullopt;
  const Frame& frame = frames_[frames_before];
  const float faint = std::max(3.0F, faint_share * prominence_needed(threshold));
  const float clear = goes_on ? faint : prominence_needed(threshold);
  const auto level_over = [&](const Spectrum& floor) {
    const float own = prominence(frame, floor);
    return own > clear ? 2 : static_cast<int>(own > faint);
  };
  Spectrum floor = floor_of(0, frames_before);
  int level = level_over(floor);
  if (level > 0) {
    if (undecided_ <= smoothing_frames) return std::nullopt;
    const Spectrum later = floor_of(frames_before + smoothing_frames, frames_before + undecided_);
    for (int bin = 0; bin < bins; ++bin) floor[bin] = std::max(floor[bin], later[bin] / 2);
    const int before = std::exchange(level, level_over(floor));
    if (level < before && undecided_ <= frames_after) return std::nullopt;
  }
  frames_.pop_front();
  --undecided_;
  return Verdict{position_ - window_delay - std::int64_t{undecided_} * frame_samples, level > 0,
                 level > 1};
}

VoiceDetector::Spectrum VoiceDetector::floor_of(int first, int end) const {
  Spectrum floor = frames_[first].smoothed;
  for (int index = first + 1; index < end; ++index) {
    const Spectrum& power = frames_[index].smoothed;
    for (int bin = 0; bin < bins; ++bin) floor[bin] = std::min(floor[bin], power[bin]);
  }
  return floor;
}

/// A voice lifts some frequencies far above the floor, and so the mean more than the median.
float VoiceDetector::prominence(const Frame& frame, const Spectrum& floor) {
  Spectrum ratios;
  for (int bin = 0; bin < bins; ++bin)
    ratios[bin] = frame.power[bin] / (floor[bin] + frame.least_heard);
  const float mean = std::accumulate(ratios.begin(), ratios.end(), 0.0F) / bins;
  std::ranges::nth_element(ratios, ratios.begin() + bins / 2);
  return 10 * std::log10(std::max(1.0F, mean / std::clamp(ratios[bins / 2], 1.0F, most_swell)));
}

}  // namespace troupe::audio
