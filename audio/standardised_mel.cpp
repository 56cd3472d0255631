#include "audio/standardised_mel.hpp"

#include <cmath>

#include "audio/power_spectrum.hpp"

namespace troupe::audio {
namespace {

void standardise_columns(std::vector<float>& values, std::size_t columns) {
  const std::size_t rows = values.size() / columns;
  std::vector<double> means(columns);
  std::vector<double> scales(columns);
  const auto for_each_value = [&](auto work) {
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t i = 0; i < columns; ++i) work(values[row * columns + i], i);
    }
  };
  for_each_value([&](float value, std::size_t i) { means[i] += value; });
  for (double& mean : means) mean /= static_cast<double>(rows);
  for_each_value(
      [&](float value, std::size_t i) { scales[i] += (value - means[i]) * (value - means[i]); });
  for (double& scale : scales)
    scale = 1 / (std::sqrt(scale / static_cast<double>(rows - 1)) + 1e-5);
  for_each_value([&](float& value, std::size_t i) {
    value = static_cast<float>((value - means[i]) * scales[i]);
  });
}

}  // namespace

StandardisedMel::StandardisedMel(const Settings& settings)
    : settings_(settings),
      filters_(settings.bins, settings.transform_size),
      window_(hann_window(settings.window, settings.window - 1)) {
  window_.insert(window_.begin(), (settings.transform_size - settings.window) / 2, 0);
  window_.resize(settings.transform_size);
}

std::vector<float> StandardisedMel::compute(std::span<const float> samples, float gain) const {
  // Frames are centred, with zeros beyond the sound.
  std::vector<float> emphasised(samples.size() + window_.size());
  for (std::size_t i = 0; i < samples.size(); ++i)
    emphasised[window_.size() / 2 + i] =
        samples[i] - (i > 0 ? settings_.preemphasis * samples[i - 1] : 0);

  const std::size_t frames = samples.size() / settings_.hop;
  PowerSpectrum spectrum(window_);
  std::vector<float> mel;
  mel.reserve(frames * filters_.bins());
  for (std::size_t frame = 0; frame < frames; ++frame)
    filters_.add_row(spectrum.of(std::span(emphasised).subspan(frame * settings_.hop), gain), mel);
  for (float& power : mel) power = std::log(power + 0x1p-24F);
  standardise_columns(mel, filters_.bins());
  return mel;
}

}  // namespace troupe::audio
