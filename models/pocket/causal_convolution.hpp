#pragma once

#include <variant>

#include "models/layers/loader.hpp"

namespace troupe::pocket {

/// The last inputs of each of one stream's convolutions, by their numbers. Empty at its start.
using History = std::vector<compute::Tensor>;

/// Streams whose next rows follow one another in a tensor, all with the same rows for each frame.
struct Streams {
  void add(History& history, int own_frames) {
    histories.push_back(&history);
    frames.push_back(own_frames);
    all_frames += own_frames;
  }

  std::vector<History*> histories;
  std::vector<int> frames;
  int all_frames = 0;
};

/// Rows are filled up with channels of zeros to a multiple of this, so that they can be reshaped.
constexpr int padded_channels(int channels) { return (channels + 15) / 16 * 16; }

/// A convolution that looks only back, so that a stream can go through it in pieces and give the
/// same results as it would whole.
struct CausalConvolution {
  /// `number` is its place in each stream's history.
  compute::Tensor apply(compute::Backend& backend, const compute::Tensor& input,
                        const Streams& streams, std::size_t number,
                        compute::Activation activation = compute::Activation::none) const;

  /// A filter if it has an odd count of taps and no stride, as that needs no copy for each tap.
  /// Otherwise a matrix whose input is the rows under the taps, side by side.
  std::variant<compute::Weights, compute::Filter> weights;
  int taps = 1;
  int dilation = 1;
  int stride = 1;
  int upsampling = 1;              ///< Each row of the product holds this many rows of the result.
  bool repeats_first_row = false;  ///< Before a stream's start, in place of zeros.
};

struct ConvolutionShape {
  int outputs = 0;
  int channels = 0;
  int taps = 0;
  int stride = 1;
  layers::Bias bias = layers::Bias::stored;
  bool pads_outputs = true;
};

/// Its input's channels are padded, unless there is only one.
CausalConvolution load_convolution(const layers::Loader& loader, const std::string& layer,
                                   const ConvolutionShape& shape);
/// A transposed convolution whose taps are twice its stride.
CausalConvolution load_upsampling(const layers::Loader& loader, const std::string& layer,
                                  int outputs, int channels, int stride);

}  // namespace troupe::pocket
