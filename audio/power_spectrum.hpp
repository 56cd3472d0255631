#pragma once

#include <memory>
#include <span>
#include <vector>

namespace troupe::audio {

/// The power at each frequency of frames under a periodic Hann window. For one thread at a time.
class PowerSpectrum {
 public:
  /// `frame_samples` is even.
  explicit PowerSpectrum(int frame_samples);
  PowerSpectrum(PowerSpectrum&& other) noexcept;
  PowerSpectrum& operator=(PowerSpectrum&& other) noexcept;
  ~PowerSpectrum();

  /// The spectrum of the frame at the front of `samples`, scaled by `gain`. It has `frame_samples`
  /// / 2 + 1 values, which are valid until the next call.
  std::span<const float> of(std::span<const float> samples, float gain = 1);

 private:
  struct Transform;

  std::unique_ptr<Transform> transform_;
  std::vector<float> hann_;
  std::vector<float> frame_;
  std::vector<float> power_;
};

}  // namespace troupe::audio
