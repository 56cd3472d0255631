#pragma once

#include <vector>

#include "models/layers/loader.hpp"

namespace troupe::parakeet {

/// A depthwise convolution's weights as `convolve_depthwise` takes them: a row for each tap, and
/// then the bias. `taps` is the shape of one channel's weights in the files.
inline std::vector<float> depthwise_rows(const layers::Loader& loader, const std::string& layer,
                                         int channels, layers::Dimensions taps, layers::Bias bias) {
  taps.insert(taps.begin(), {channels, 1});
  const std::vector<float> stored = loader.find(layer + ".weight", taps).values();
  const std::size_t count = stored.size() / channels;
  std::vector<float> rows(stored.size() + channels);
  for (std::size_t i = 0; i < stored.size(); ++i)
    rows[i % count * channels + i / count] = stored[i];
  if (bias == layers::Bias::stored)
    loader.find(layer + ".bias", {channels}).read(0, std::span(rows).last(channels));
  return rows;
}

}  // namespace troupe::parakeet
