#pragma once

#include <algorithm>
#include <vector>

#include "compute/backend.hpp"

namespace troupe::layers {

/// A convolution's weights on the host, where they can be rearranged before they are loaded.
struct Kernel {
  Kernel(int outputs, int taps, int channels)
      : outputs(outputs), taps(taps), channels(channels), weights(place(outputs)), bias(outputs) {}

  float& at(int output, int tap, int channel) { return weights[place(output, tap, channel)]; }
  float at(int output, int tap, int channel) const { return weights[place(output, tap, channel)]; }

  Kernel some_outputs(int first, int count) const {
    Kernel part(count, taps, channels);
    std::copy_n(&weights[place(first)], part.weights.size(), part.weights.begin());
    std::copy_n(&bias[first], count, part.bias.begin());
    return part;
  }

  int outputs;
  int taps;
  int channels;
  int dilation = 1;
  std::vector<float> weights;
  std::vector<float> bias;

 private:
  std::size_t place(int output, int tap = 0, int channel = 0) const {
    return (static_cast<std::size_t>(output) * taps + tap) * channels + channel;
  }
};

/// A convolution along time with a stride of 1, on a device.
struct Convolution {
  /// How many rows on each side a result depends on.
  int reach() const { return filter.taps / 2 * dilation; }
  compute::Tensor apply(compute::Backend& backend, const compute::Tensor& input,
                        const compute::Runs& runs, compute::Convolution how = {}) const {
    how.dilation = dilation;
    return backend.convolve(input, filter, runs, how);
  }

  compute::Filter filter;
  int dilation = 1;
};

}  // namespace troupe::layers
