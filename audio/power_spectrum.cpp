#include "audio/power_spectrum.hpp"

#include <kiss_fftr.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace troupe::audio {

struct PowerSpectrum::Transform {
  std::unique_ptr<kiss_fftr_state, decltype(&std::free)> plan;
  std::vector<kiss_fft_cpx> spectrum;

  explicit Transform(int size)
      : plan(kiss_fftr_alloc(size, 0, nullptr, nullptr), std::free), spectrum(size / 2 + 1) {
    if (!plan) throw std::bad_alloc();
  }
};

std::vector<float> hann_window(int count, int period) {
  std::vector<float> window(count);
  for (int i = 0; i < count; ++i)
    window[i] = static_cast<float>(0.5 - 0.5 * std::cos(2 * std::numbers::pi * i / period));
  return window;
}

PowerSpectrum::PowerSpectrum(std::vector<float> window)
    : transform_(std::make_unique<Transform>(static_cast<int>(window.size()))),
      window_(std::move(window)),
      frame_(window_.size()),
      power_(transform_->spectrum.size()) {}

PowerSpectrum::PowerSpectrum(PowerSpectrum&& other) noexcept = default;
PowerSpectrum& PowerSpectrum::operator=(PowerSpectrum&& other) noexcept = default;
PowerSpectrum::~PowerSpectrum() = default;

std::span<const float> PowerSpectrum::of(std::span<const float> samples, float gain) {
  for (std::size_t i = 0; i < frame_.size(); ++i) frame_[i] = samples[i] * (window_[i] * gain);
  kiss_fftr(transform_->plan.get(), frame_.data(), transform_->spectrum.data());
  std::ranges::transform(transform_->spectrum, power_.begin(),
                         [](auto z) { return z.r * z.r + z.i * z.i; });
  return power_;
}

}  // namespace troupe::audio
