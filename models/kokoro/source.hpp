#pragma once

#include <functional>
#include <span>
#include <vector>

#include "models/layers/loader.hpp"

// The parts of the vocoder that run on the host, before and after its convolutions. Spectra are
// those of 20 samples under a Hann window. There is one for every fifth sample, and one more.
namespace troupe::kokoro {

inline constexpr int sample_rate = 24000;
inline constexpr int samples_per_frame = 600;
inline constexpr int spectrum_hop = 5;
/// The magnitudes of 11 bins, and then their phases.
inline constexpr int spectrum_columns = 22;

/// The excitation of a neural source-filter vocoder: harmonics where there is a pitch, and noise.
class HarmonicSource {
 public:
  explicit HarmonicSource(const layers::Loader& loader);

  /// `pitch` has two values for each frame. `noise` is called for each sample in turn, and gives
  /// standard normal values if the sound is to be as in training.
  std::vector<float> spectra(std::span<const float> pitch,
                             const std::function<float()>& noise) const;

 private:
  std::vector<float> weights_;  // Of each harmonic.
  float bias_;
};

/// The inverse transform of the generator's output, which has the logarithms of the magnitudes and
/// the arcsines of the phases.
std::vector<float> samples_of(std::span<const float> spectra);

}  // namespace troupe::kokoro
