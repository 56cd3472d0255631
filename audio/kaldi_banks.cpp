#include "audio/kaldi_banks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "audio/power_spectrum.hpp"

namespace troupe::audio {
namespace {

constexpr int kaldi_transform_size = 512;

/// Takes the frame's mean out, and then pre-emphasises it without looking before its start.
void emphasise_frame(std::span<const float> frame, std::span<float> result) {
  constexpr float preemphasis = 0.97F;
  const float mean = std::reduce(frame.begin(), frame.end()) / static_cast<float>(frame.size());
  result[0] = (1 - preemphasis) * (frame[0] - mean);
  for (std::size_t i = 1; i < frame.size(); ++i)
    result[i] = (frame[i] - mean) - preemphasis * (frame[i - 1] - mean);
}

void centre_columns(std::vector<float>& values, std::size_t columns) {
  const std::size_t rows = values.size() / columns;
  std::vector<double> sums(columns);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t i = 0; i < columns; ++i) sums[i] += values[row * columns + i];
  }
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t i = 0; i < columns; ++i)
      values[row * columns + i] -= static_cast<float>(sums[i] / static_cast<double>(rows));
  }
}

}  // namespace

KaldiBanks::KaldiBanks(int bins)
    : filters_(bins, kaldi_transform_size, MelFilters::Scale::kaldi),
      window_(hann_window(frame_samples, frame_samples - 1)) {
  for (float& weight : window_) weight = std::pow(weight, 0.85F);  // Povey's window.
  window_.resize(kaldi_transform_size);
}

std::vector<float> KaldiBanks::compute(std::span<const float> samples) const {
  PowerSpectrum spectrum(window_);
  std::vector<float> frame(window_.size());
  std::vector<float> banks;
  banks.reserve(samples.size() / mel_hop * filters_.bins());
  for (std::size_t first = 0; first + frame_samples <= samples.size(); first += mel_hop) {
    emphasise_frame(samples.subspan(first, frame_samples), frame);
    filters_.add_row(spectrum.of(frame), banks);
  }
  for (float& power : banks)
    power = std::log(std::max(power, std::numeric_limits<float>::epsilon()));
  centre_columns(banks, filters_.bins());
  return banks;
}

}  // namespace troupe::audio
