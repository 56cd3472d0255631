#pragma once

#include <memory>
#include <span>
#include <vector>

namespace troupe::audio {

/// The first `count` values of a Hann window that is back at zero after `period` of them.
std::vector<float> hann_window(int count, int period);

/// The power at each frequency of frames under a window. For one thread at a time.
class PowerSpectrum {
 public:
  /// With a periodic Hann window. `frame_samples` is even.
  explicit PowerSpectrum(int frame_samples)
      : PowerSpectrum(hann_window(frame_samples, frame_samples)) {}
  explicit PowerSpectrum(std::vector<float> window);
  PowerSpectrum(PowerSpectrum&& other) noexcept;
  PowerSpectrum& operator=(PowerSpectrum&& other) noexcept;
  ~PowerSpectrum();

  /// The spectrum of the frame at the front of `samples`, scaled by `gain`. It has `frame_samples`
  /// / 2 + 1 values, which are valid until the next call.
  std::span<const float> of(std::span<const float> samples, float gain = 1);

 private:
  struct Transform;

  std::unique_ptr<Transform> transform_;
  std::vector<float> window_;
  std::vector<float> frame_;
  std::vector<float> power_;
};

}  // namespace troupe::audio
