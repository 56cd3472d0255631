#include "audio/band_levels.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "audio/power_spectrum.hpp"

namespace troupe::audio {

std::vector<BandLevels> band_levels(std::span<const float> samples) {
  constexpr int window_samples = samples_in(0.025);
  constexpr int transform_samples = 512;
  constexpr int lead = (window_samples - band_frame_samples) / 2;
  constexpr std::array edges_hz{100, 400, 1000, 2200, 3500, 8000};
  constexpr float least_power = 1e-7F;  // About what rounding to 16 bits leaves.

  std::vector<float> window = hann_window(window_samples, window_samples);
  window.resize(transform_samples);
  PowerSpectrum spectrum(std::move(window));
  std::vector<float> padded(lead + samples.size() + transform_samples);
  std::ranges::copy(samples, padded.begin() + lead);

  std::vector<BandLevels> frames(samples.size() / band_frame_samples);
  for (std::span<const float> rest = padded; BandLevels & levels : frames) {
    const std::span power = spectrum.of(rest);
    const auto bin_at = [&](std::size_t edge) {
      return power.begin() + edges_hz.at(edge) * transform_samples / speech_sample_rate;
    };
    for (std::size_t band = 0; band < levels.size(); ++band)
      levels[band] = 10 * std::log10(std::accumulate(bin_at(band), bin_at(band + 1), least_power));
    rest = rest.subspan(band_frame_samples);
  }
  return frames;
}

}  // namespace troupe::audio
