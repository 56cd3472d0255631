#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "troupe/audio_source.hpp"

namespace troupe::audio {

constexpr int samples_in(double seconds) { return static_cast<int>(seconds * speech_sample_rate); }
constexpr double seconds_of(std::int64_t samples) {
  return static_cast<double>(samples) / speech_sample_rate;
}

/// The samples from `begin` up to `end`.
struct Stretch {
  int begin = 0;
  int end = 0;

  int length() const { return end - begin; }
};

/// How loud some sound is in the band of speech, 10 ms at a time, and what follows from that.
/// Only changes of level count, so a quiet recording is read as a loud one is.
class Loudness {
 public:
  explicit Loudness(std::span<const float> samples);

  /// Stretches of at least a second, or the whole if it is shorter, whose level and spectrum
  /// hardly move, as in silence, hum or steady noise.
  std::vector<Stretch> steady_stretches() const;
  /// The parts of those that can be left out. Loud noise must be steadier for that, since words
  /// under it move it so little.
  std::vector<Stretch> wordless_stretches() const;
  /// Stretches of at least `least` samples that are steady, or far below the speech around them.
  std::vector<Stretch> pauses(int least) const;
  /// Stretches, however short, that are steady or hardly above the background. Unlike a pause, a
  /// lull cannot hold a much fainter speaker.
  std::vector<Stretch> lulls() const;

  /// Stretches, however short, that are far below the speech, and also steady or at the level of
  /// the background. Loud noise is no silence, since words may be under it.
  std::vector<Stretch> silences() const;

  struct Dip {
    int position = 0;
    bool is_pause = false;  ///< So quiet that no word can be in it.
  };
  /// The best place within `range` for a cut.
  Dip deepest_dip(Stretch range) const;

  /// The factor to amplify by. It is 1 unless the sound is so quiet that a model would mishear it.
  float gain() const;

 private:
  std::vector<float> levels(int frames) const;
  void find_steady_frames(std::span<const float> samples);
  std::vector<Stretch> steady_or_below(float ceiling, int least) const;
  std::vector<Stretch> stretches_of(const std::vector<bool>& frames, int least) const;

  int length_;
  std::vector<double> energy_before_;  // Running sums of each frame's mean square.
  std::vector<bool> steady_;
  std::vector<bool> wordless_;
  float speech_level_ = 0;  // In dB, as all levels are.
  float highest_level_ = 0;
  float background_level_ = 0;
};

}  // namespace troupe::audio
