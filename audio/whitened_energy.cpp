#include "audio/whitened_energy.hpp"

#include <algorithm>
#include <array>

#include "audio/power_spectrum.hpp"
#include "troupe/audio_source.hpp"

namespace troupe::audio {
namespace {

constexpr int whitening_size = 1024;  // Long enough to see between the harmonics of mains hum.
constexpr int hop = whitening_size / 2;
constexpr int first_bin = 200 * whitening_size / speech_sample_rate;
constexpr int bins = 3400 * whitening_size / speech_sample_rate - first_bin;
// What lies further below the strongest frequency is that one's leakage, or rounding to 16 bits.
constexpr float least_share = 1e-4F;
constexpr float least_bin_power = 1e-6F;

using Spectrum = std::array<float, bins>;

std::vector<Spectrum> power_spectra(std::span<const float> samples) {
  PowerSpectrum power(whitening_size);
  std::vector<Spectrum> spectra;
  for (; samples.size() >= whitening_size; samples = samples.subspan(hop)) {
    std::ranges::copy(power.of(samples).subspan(first_bin, bins), spectra.emplace_back().begin());
  }
  return spectra;
}

}  // namespace

std::vector<double> whitened_energy(std::span<const float> samples, int frame_samples) {
  std::vector<double> energy((samples.size() + frame_samples - 1) / frame_samples, 1);
  const std::vector<Spectrum> spectra = power_spectra(samples);
  if (spectra.empty()) return energy;
  Spectrum mean{};
  for (const Spectrum& power : spectra) {
    for (int bin = 0; bin < bins; ++bin) mean[bin] += power[bin] / std::ssize(spectra);
  }
  const float floor = std::max(least_bin_power, least_share * std::ranges::max(mean));
  for (int frame = 0; frame < std::ssize(energy); ++frame) {
    const int nearest = std::max(0, frame * frame_samples - hop / 2) / hop;
    const Spectrum& power = spectra[std::min<std::size_t>(nearest, spectra.size() - 1)];
    float sum = 0;
    for (int bin = 0; bin < bins; ++bin) sum += (power[bin] + floor) / (mean[bin] + floor);
    energy[frame] = sum / bins;
  }
  return energy;
}

}  // namespace troupe::audio
