#include "models/kokoro/source.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace troupe::kokoro {
namespace {

constexpr int window_size = 20;
constexpr int bins = spectrum_columns / 2;
constexpr int harmonics = 9;
constexpr int samples_per_pitch = samples_per_frame / 2;
constexpr float lowest_voiced_pitch = 10;
constexpr float harmonic_level = 0.1F;
constexpr float voiced_noise_level = 0.003F;
constexpr float unvoiced_noise_level = harmonic_level / 3;
constexpr double turn = 2 * std::numbers::pi;

/// The window, and the Fourier basis under it: for each bin its real part, and then its imaginary.
struct Basis {
  Basis() {
    for (int at = 0; at < window_size; ++at) {
      window[at] = static_cast<float>(0.5 - 0.5 * std::cos(turn * at / window_size));
      for (int bin = 0; bin < bins; ++bin) {
        const double angle = turn * bin * at / window_size;
        waves[bin][at] = window[at] * static_cast<float>(std::cos(angle));
        // Rounding must not give the first and last bins an imaginary part, whose sign would
        // decide between the phases of π and -π.
        if (bin > 0 && bin < bins - 1)
          waves[bins + bin][at] = window[at] * static_cast<float>(-std::sin(angle));
      }
    }
  }

  std::array<float, window_size> window{};
  std::array<std::array<float, window_size>, spectrum_columns> waves{};
};

const Basis& basis() {
  static const Basis made;
  return made;
}

/// A harmonic's phase is summed up at the middle of each value of the pitch, is interpolated
/// between those, and stands still before the first and after the last.
void add_harmonic(std::span<const float> pitch, int number, float level, std::span<float> sound) {
  const auto turns_per_sample = [&](std::size_t index) {
    const double turns = double{pitch[index]} * number / sample_rate;
    return turn * (turns - std::floor(turns));
  };
  double phase = samples_per_pitch * turns_per_sample(0);
  auto sample = sound.begin();
  for (std::size_t next = 0; next <= pitch.size(); ++next) {
    const bool is_inside = next > 0 && next < pitch.size();
    const int count = is_inside ? samples_per_pitch : samples_per_pitch / 2;
    const double step = is_inside ? turns_per_sample(next) : 0;
    // Each sine follows from the two before it.
    const double factor = 2 * std::cos(step);
    double before = level * std::sin(phase - step / 2);
    double now = level * std::sin(phase + step / 2);
    for (int i = 0; i < count; ++i) {
      *sample++ += static_cast<float>(now);
      before = std::exchange(now, factor * now - before);
    }
    phase += step * count;
  }
}

std::vector<float> spectra_of(std::span<const float> sound) {
  const int last = static_cast<int>(sound.size()) - 1;
  std::vector<float> spectra;
  spectra.reserve((sound.size() / spectrum_hop + 1) * spectrum_columns);
  for (int middle = 0; middle <= last + 1; middle += spectrum_hop) {
    std::array<float, window_size> seen{};
    for (int at = middle - window_size / 2; float& value : seen)
      value = sound[last - std::abs(last - std::abs(at++))];  // Mirrored at both ends.
    std::array<float, spectrum_columns> parts{};
    for (int i = 0; i < spectrum_columns; ++i)
      parts[i] = std::inner_product(seen.begin(), seen.end(), basis().waves[i].begin(), 0.0F);
    for (int bin = 0; bin < bins; ++bin)
      spectra.push_back(std::sqrt(parts[bin] * parts[bin] + parts[bins + bin] * parts[bins + bin]));
    for (int bin = 0; bin < bins; ++bin)
      spectra.push_back(std::atan2(parts[bins + bin], parts[bin]));
  }
  return spectra;
}

}  // namespace

HarmonicSource::HarmonicSource(const layers::Loader& loader)
    : weights_(loader.find("decoder.generator.m_source.l_linear.weight", {1, harmonics}).values()),
      bias_(loader.find("decoder.generator.m_source.l_linear.bias", {1}).values().front()) {}

std::vector<float> HarmonicSource::spectra(std::span<const float> pitch,
                                           const std::function<float()>& noise) const {
  std::vector<float> sound(pitch.size() * samples_per_pitch);
  for (int number = 1; const float weight : weights_)
    add_harmonic(pitch, number++, harmonic_level * weight, sound);
  // In training each harmonic had noise of its own. Their weighted sum is one noise of this gain.
  const float gain =
      std::sqrt(std::inner_product(weights_.begin(), weights_.end(), weights_.begin(), 0.0F));
  for (std::size_t at = 0; at < sound.size(); ++at) {
    const bool is_voiced = pitch[at / samples_per_pitch] > lowest_voiced_pitch;
    const float level = is_voiced ? voiced_noise_level : unvoiced_noise_level;
    sound[at] = std::tanh(bias_ + (is_voiced ? sound[at] : 0) + gain * level * noise());
  }
  return spectra_of(sound);
}

std::vector<float> samples_of(std::span<const float> spectra) {
  const std::size_t count = spectra.size() / spectrum_columns;
  std::vector<float> sums((count - 1) * spectrum_hop + window_size);
  std::vector<float> weights(sums.size());
  const Basis& fourier = basis();
  for (std::size_t index = 0; index < count; ++index) {
    const auto spectrum = spectra.subspan(index * spectrum_columns, spectrum_columns);
    std::array<float, window_size> wave{};
    for (int bin = 0; bin < bins; ++bin) {
      // All bins but the first and the last also stand for their mirror images.
      const float share = (bin == 0 || bin == bins - 1 ? 1.0F : 2.0F) / window_size;
      const float magnitude = share * std::exp(spectrum[bin]);
      const float phase = std::sin(spectrum[bins + bin]);
      const float real = magnitude * std::cos(phase);
      const float imaginary = magnitude * std::sin(phase);
      for (int at = 0; at < window_size; ++at)
        wave[at] += real * fourier.waves[bin][at] + imaginary * fourier.waves[bins + bin][at];
    }
    for (int at = 0; at < window_size; ++at) {
      sums[index * spectrum_hop + at] += wave[at];
      weights[index * spectrum_hop + at] += fourier.window[at] * fourier.window[at];
    }
  }
  std::vector<float> samples(sums.size() - window_size);
  for (std::size_t at = 0; at < samples.size(); ++at)
    samples[at] = sums[at + window_size / 2] / weights[at + window_size / 2];
  return samples;
}

}  // namespace troupe::kokoro
