#pragma once

#include <algorithm>
#include <vector>

#include "compute/packing.hpp"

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

  void scale(float factor) {
    for (float& weight : weights) weight *= factor;
    for (float& value : bias) value *= factor;
  }

  int outputs;
  int taps;
  int channels;
  int dilation = 1;
  bool has_long_runs = false;  ///< See `compute::WeightSource`.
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

/// A transposed convolution. It runs as products, each of which takes `taps` input rows, the latest
/// first, and gives `stride` output rows. The first `padding` rows of the first product lie before
/// the signal's start.
struct Upsampling {
  int outputs() const { return products.filter.outputs / stride; }
  /// `sources` has each product's rows of `input` in turn, with -1 for one beyond the signal's
  /// ends.
  compute::Tensor apply(compute::Backend& backend, const compute::Tensor& input,
                        std::span<const std::int32_t> sources, float leak) const {
    const compute::Tensor rows = backend.gather(input, backend.upload(sources), taps);
    return backend.reshape(
        products.apply(backend, rows, compute::one_run(backend, rows.rows), {.leak = leak}),
        outputs());
  }

  Convolution products;
  int stride = 1;
  int taps = 1;
  int padding = 0;
};

}  // namespace troupe::layers
