#include "audio/loudness.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "audio/whitened_energy.hpp"

namespace troupe::audio {
namespace {

constexpr int frame_samples = samples_in(0.01);
constexpr int syllable_frames = 10;
constexpr int steady_frames_least = 100;
constexpr float steady_range = 4.5F;  // Most backgrounds stay within it.
/// Words that are a little below a noise move its whitened level by more than this.
constexpr float loud_noise_range = 2;
constexpr float background_depth = 12;  // Speech this far above a noise shows in the plain level.
constexpr float inaudible = -85;        // About what rounding to 16 bits leaves.
constexpr float pause_depth = 27;       // Below the speech.

/// For each frame, the level of the `frames` around it, from running sums of energy.
std::vector<float> levels_of(const std::vector<double>& energy_before, int frames) {
  const int count = static_cast<int>(energy_before.size()) - 1;
  frames = std::min(frames, count);
  std::vector<float> levels(count);
  for (int frame = 0; frame < count; ++frame) {
    const int first = std::clamp(frame - frames / 2, 0, count - frames);
    const double mean = (energy_before[first + frames] - energy_before[first]) / frames;
    levels[frame] = std::max(inaudible, 10 * std::log10(static_cast<float>(mean) + 1e-20F));
  }
  return levels;
}

std::vector<bool> steady_frames(const std::vector<float>& level, float range) {
  const auto count = static_cast<int>(level.size());
  const int span = std::min(steady_frames_least, count);
  std::vector<bool> steady(count);
  int steady_until = -count;
  for (int first = 0; span > 0 && first + span <= count; ++first) {
    float lowest = level[first];
    float highest = lowest;
    for (int i = first; i < first + span && highest - lowest < range; ++i) {
      lowest = std::min(lowest, level[i]);
      highest = std::max(highest, level[i]);
    }
    if (highest - lowest >= range) continue;
    // A gap too short for a word is a click, or the step from one background to another.
    const bool joins = first - steady_until <= syllable_frames + 2;
    std::fill(steady.begin() + (joins ? std::max(0, steady_until) : first),
              steady.begin() + first + span, true);
    steady_until = first + span;
  }
  return steady;
}

}  // namespace

Loudness::Loudness(std::span<const float> samples)
    : length_(static_cast<int>(samples.size())), energy_before_{0} {
  // Two high-pass poles near 200 Hz take out hum and rumble, and a low-pass near 3 kHz hiss.
  float below[2] = {samples.empty() ? 0 : samples[0], 0};
  float band = 0;
  for (int start = 0; start < length_; start += frame_samples) {
    const auto frame = samples.subspan(start, std::min(frame_samples, length_ - start));
    float energy = 0;
    float tick = 1e-9F;  // Keeps the filters from decaying into denormals, which are slow.
    for (float sample : frame) {
      sample += tick = -tick;
      for (float& low : below) {
        low = 0.925F * low + 0.075F * sample;
        sample -= low;
      }
      band = 0.3F * band + 0.7F * sample;
      energy += band * band;
    }
    energy_before_.push_back(energy_before_.back() + energy / static_cast<double>(frame.size()));
  }
  std::vector<float> sorted = levels(syllable_frames);
  if (sorted.empty()) return;
  highest_level_ = std::ranges::max(sorted);
  find_steady_frames(samples);
  // The level of the speech leaves out the loudest moments, which may be a bang.
  const auto typical = sorted.end() - 1 - std::min<std::ptrdiff_t>(std::ssize(sorted) / 10, 100);
  std::ranges::nth_element(sorted, typical);
  speech_level_ = *typical;
  const auto background = sorted.begin() + std::ssize(sorted) / 20;
  std::ranges::nth_element(sorted, background);
  background_level_ = *background;
}

std::vector<float> Loudness::levels(int frames) const { return levels_of(energy_before_, frames); }

void Loudness::find_steady_frames(std::span<const float> samples) {
  const std::vector<float> level = levels(syllable_frames);
  wordless_ = steady_ = steady_frames(level, steady_range);
  // A loud tone keeps the level steady, whatever is said under it.
  for (const Stretch stretch : steady_stretches()) {
    std::vector<double> sums =
        whitened_energy(samples.subspan(stretch.begin, stretch.length()), frame_samples);
    sums.insert(sums.begin(), 0);
    std::partial_sum(sums.begin(), sums.end(), sums.begin());
    const float own_level = level[(stretch.begin + stretch.end) / 2 / frame_samples];
    const bool is_loud = own_level > highest_level_ - background_depth;
    const std::vector<float> whitened = levels_of(sums, syllable_frames);
    const std::vector<bool> steady = steady_frames(whitened, steady_range);
    const std::vector<bool> wordless = is_loud ? steady_frames(whitened, loud_noise_range) : steady;
    for (int frame = stretch.begin / frame_samples; const bool is : steady) steady_[frame++] = is;
    for (int frame = stretch.begin / frame_samples; const bool is : wordless)
      wordless_[frame++] = is;
  }
}

std::vector<Stretch> Loudness::stretches_of(const std::vector<bool>& frames, int least) const {
  const auto sample_of = [&](auto frame) {
    return std::min(length_, static_cast<int>(frame - frames.begin()) * frame_samples);
  };
  std::vector<Stretch> stretches;
  for (auto end = frames.begin(); end != frames.end();) {
    const auto begin = std::find(end, frames.end(), true);
    end = std::find(begin, frames.end(), false);
    const Stretch stretch{sample_of(begin), sample_of(end)};
    if (stretch.length() >= least) stretches.push_back(stretch);
  }
  return stretches;
}

std::vector<Stretch> Loudness::steady_stretches() const { return stretches_of(steady_, 1); }

std::vector<Stretch> Loudness::wordless_stretches() const { return stretches_of(wordless_, 1); }

std::vector<Stretch> Loudness::pauses(int least) const {
  return steady_or_below(speech_level_ - pause_depth, least);
}

std::vector<Stretch> Loudness::lulls() const {
  // The background may be digital silence, or music that is nearly as loud as the speech.
  return steady_or_below(std::clamp(background_level_ + 8, speech_level_ - 45, speech_level_ - 12),
                         1);
}

std::vector<Stretch> Loudness::silences() const {
  constexpr float depth = 20;
  const float ceiling =
      std::clamp(background_level_ + 6, speech_level_ - 45, speech_level_ - depth);
  const std::vector<float> level = levels(syllable_frames);
  std::vector<bool> silent(level.size());
  // Around one short word, the level that counts as the speech's may be that of the background.
  for (std::size_t frame = 0; frame < level.size(); ++frame)
    silent[frame] = level[frame] < (steady_[frame] ? highest_level_ - depth : ceiling);
  return stretches_of(silent, 1);
}

std::vector<Stretch> Loudness::steady_or_below(float ceiling, int least) const {
  std::vector<bool> paused = steady_;
  const std::vector<float> level = levels(syllable_frames);
  for (std::size_t frame = 0; frame < level.size(); ++frame) {
    if (level[frame] < ceiling) paused[frame] = true;
  }
  return stretches_of(paused, least);
}

Loudness::Dip Loudness::deepest_dip(Stretch range) const {
  // A stop consonant is silent too, but not for so long. The wider view prefers longer pauses.
  const std::vector<float> near = levels(24);
  const std::vector<float> wide = levels(60);
  const float silent = speech_level_ - pause_depth - 10;
  const auto depth = [&](int frame) {
    return std::max(near[frame], silent) + 0.5F * std::max(wide[frame], silent);
  };
  int best = range.begin / frame_samples;
  for (int frame = best; frame < range.end / frame_samples; ++frame) {
    if (depth(frame) <= depth(best)) best = frame;
  }
  return {best * frame_samples, near[best] < speech_level_ - pause_depth};
}

float Loudness::gain() const {
  constexpr float too_quiet = -36;
  constexpr float ordinary = -18;
  return highest_level_ < too_quiet ? std::pow(10.0F, (ordinary - highest_level_) / 20) : 1;
}

}  // namespace troupe::audio
