#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "audio/power_spectrum.hpp"

namespace troupe::audio {

/// Tells for each 20 ms whether it holds a voice, by whether its spectrum stands out from the noise
/// both before it and after it. A fan or a hum does not, at any level, even as it is switched on;
/// and a stream may open in mid-word. Any sound that keeps changing, such as music, passes too.
class VoiceDetector {
 public:
  static constexpr int frame_samples = 320;
  /// The most by which a verdict's frame can begin before the end of the sound so far.
  static constexpr int longest_delay = 34 * frame_samples;

  struct Verdict {
    std::int64_t end;  ///< Of its frame, in samples from the start of the stream.
    bool is_voice;
    bool is_clear;  ///< A faint voice may be noise, unless it is beside a clear one.
  };

  VoiceDetector();

  /// Takes the next `frame_samples`. Call `next_verdict` until it has none, before the next frame.
  void push(std::span<const float> frame);
  /// Judges the oldest frame that has no verdict yet. Noise is known at once, but a voice only when
  /// later frames differ from it. `threshold` is from 0 to 1: the higher, the more a voice must
  /// stand out. `goes_on` says that a turn is open, and then a faint voice counts as clear.
  std::optional<Verdict> next_verdict(float threshold, bool goes_on);
  /// Whether a sound has begun that may yet prove to be a voice.
  bool undecided() const { return undecided_ > 0; }

 private:
  static constexpr int bins = 205;  // From 200 to 3400 Hz, which a telephone keeps.
  using Spectrum = std::array<float, bins>;

  struct Frame {
    Spectrum power{};
    Spectrum smoothed{};    // Over the frames up to this one.
    float least_heard = 0;  // A power below this is as good as none.
  };

  /// For each frequency, the lowest smoothed power of some of `frames_`.
  Spectrum floor_of(int first, int end) const;
  static float prominence(const Frame& frame, const Spectrum& floor);

  PowerSpectrum spectrum_;
  std::vector<float> window_;
  std::deque<Frame> frames_;  // Judged frames, for the noise floor, and then the undecided ones.
  int undecided_ = 0;
  std::int64_t position_ = 0;
  float recent_peak_ = 0;
};

}  // namespace troupe::audio
