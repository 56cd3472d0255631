#pragma once

#include "models/layers/loader.hpp"

// CAM++'s weights on the host, as they are prepared for a device.
namespace troupe::campplus {

/// A stored convolution of [outputs, channels, places, taps], for rows that hold each place's
/// channels in turn. Its channels and places may be stored as one dimension.
inline layers::Kernel kernel_across(const layers::Parameter& stored, int channels, int places) {
  const std::vector<float> values = stored.values();
  layers::Kernel kernel(static_cast<int>(stored.shape.front()),
                        static_cast<int>(stored.shape.back()), places * channels);
  auto next = values.begin();
  for (int output = 0; output < kernel.outputs; ++output) {
    for (int input = 0; input < kernel.channels; ++input) {
      for (int tap = 0; tap < kernel.taps; ++tap)
        kernel.at(output, tap, input % places * channels + input / places) = *next++;
    }
  }
  return kernel;
}

/// One kernel that does the work of `kernel` and of the norm after it.
inline layers::Kernel with_norm(layers::Kernel kernel, const layers::BatchNorm& norm) {
  auto weight = kernel.weights.begin();
  for (int output = 0; output < kernel.outputs; ++output) {
    for (int i = 0; i < kernel.taps * kernel.channels; ++i) *weight++ *= norm.gains[output];
    kernel.bias[output] = kernel.bias[output] * norm.gains[output] + norm.biases[output];
  }
  return kernel;
}

}  // namespace troupe::campplus
