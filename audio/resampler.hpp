#pragma once

#include <memory>
#include <span>
#include <vector>

struct soxr;

namespace troupe::audio {

/// Changes the rate of a mono stream without shifting it in time. Equal rates copy exactly.
class Resampler {
 public:
  // The lower limit bounds how many samples one input sample can become.
  static constexpr int min_rate = 1000;
  static constexpr int max_rate = 3'072'000;

  /// Throws `Error` if a rate is outside the limits.
  Resampler(int input_rate, int output_rate);

  int input_rate() const { return input_rate_; }

  /// Appends the samples that are ready to `output`; the filter holds the latest ones back.
  void push(std::span<const float> input, std::vector<float>& output);
  /// Appends those that were held back. Nothing may be pushed afterwards.
  void finish(std::vector<float>& output);

 private:
  void convert(const float* input, std::size_t count, std::vector<float>& output);

  int input_rate_;
  std::unique_ptr<soxr, void (*)(soxr*)> filter_;
};

}  // namespace troupe::audio
