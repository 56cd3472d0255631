#include "audio/mel.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "audio/power_spectrum.hpp"

namespace troupe::audio {
namespace {

constexpr int fft_size = 400;
constexpr float least_power = 1e-10F;
constexpr float decades_kept = 8;  // Below the loudest value.

std::vector<float> logarithms_of(std::vector<float> mel, float lowest) {
  for (float& value : mel)
    value = (std::log(std::max(value, lowest)) * std::numbers::log10e_v<float> + 4) / 4;
  return mel;
}

}  // namespace

MelSpectrogram::MelSpectrogram(int bins) : filters_(bins, fft_size) {}

std::vector<float> MelSpectrogram::compute(std::span<const float> samples, float gain,
                                           int window_frames) const {
  const auto length = static_cast<int>(samples.size());
  const int last = window_frames * mel_hop - 1;
  // Frames are centred, so those at the window's ends reach past it, into its mirror image.
  const auto sample_at = [&](int index) {
    index = index > last ? 2 * last - index : std::abs(index);
    return index >= 0 && index < length ? samples[index] : 0;
  };
  const int frames = std::min(window_frames, (length + fft_size / 2 + mel_hop - 1) / mel_hop);

  PowerSpectrum spectrum(fft_size);
  std::array<float, fft_size> frame{};
  std::vector<float> mel;
  mel.reserve((frames + 1) * filters_.bins());
  for (int row = 0; row < frames; ++row) {
    const int start = row * mel_hop - fft_size / 2;
    if (start >= 0 && start + fft_size <= length) {
      std::copy_n(&samples[start], fft_size, frame.begin());
    } else {
      for (int i = 0; i < fft_size; ++i) frame[i] = sample_at(start + i);
    }
    filters_.add_row(spectrum.of(frame, gain), mel);
  }
  mel.resize(mel.size() + filters_.bins(), 0);

  const float lowest =
      std::max(least_power, std::ranges::max(mel) * std::pow(10.0F, -decades_kept));
  return logarithms_of(std::move(mel), lowest);
}

std::vector<float> MelSpectrogram::rows_from(std::span<const float> samples, int first_centre,
                                             int count) const {
  PowerSpectrum spectrum(fft_size);
  std::array<float, fft_size> frame{};
  std::vector<float> mel;
  for (int row = 0; row < count; ++row) {
    const int start = first_centre + row * mel_hop - fft_size / 2;
    for (int i = 0; i < fft_size; ++i) frame[i] = samples[std::abs(start + i)];
    filters_.add_row(spectrum.of(frame), mel);
  }
  return logarithms_of(std::move(mel), std::pow(10.0F, -6.5F));
}

}  // namespace troupe::audio
