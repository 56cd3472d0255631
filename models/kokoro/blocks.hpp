#pragma once

#include "compute/packing.hpp"
#include "models/layers/loader.hpp"

// Every tensor here holds one whole utterance, a row for each moment, since most of the network
// normalises over all of it.
namespace troupe::kokoro {

using compute::Backend;
using compute::Tensor;
using layers::Convolution;
using layers::Loader;
using layers::require;

/// A voice has two style vectors of this width: one for its sound, and then one for its prosody.
inline constexpr int style_width = 128;

/// The columns of each part in turn. All but the last have a multiple of 16.
Tensor side_by_side(Backend& backend, std::initializer_list<Tensor> parts);

/// Each row as many times as its count says.
Tensor repeat_rows(Backend& backend, const Tensor& input, std::span<const int> counts);

/// A normalisation whose gain and bias come from the style, as in AdaIN.
class StyledNorm {
 public:
  StyledNorm(const Loader& loader, const std::string& name, int width);

  compute::Norm for_style(Backend& backend, const Tensor& style) const;

 private:
  compute::Weights gain_;
  compute::Weights bias_;
};

/// Two convolutions, each after a styled instance norm and a leaky ReLU, beside a shortcut. One
/// that has a "pool" in its files doubles the rows.
class ResidualBlock {
 public:
  ResidualBlock(const Loader& loader, const std::string& name, int channels);

  int outputs() const { return first_.filter.outputs; }
  bool doubles() const { return upsampling_.has_value(); }
  Tensor apply(Backend& backend, const Tensor& input, const Tensor& style) const;

 private:
  StyledNorm first_norm_;
  std::optional<Tensor> upsampling_;  // A depthwise filter, for rows with zeros between them.
  Convolution first_;
  StyledNorm second_norm_;
  Convolution second_;
  Convolution shortcut_;
};

/// The blocks `name` + "0", "1" and so on, of which exactly one doubles the rows. Each takes the
/// outputs of the one before, and `added` columns more.
std::vector<ResidualBlock> load_blocks(const Loader& loader, const std::string& name, int inputs,
                                       int added = 0);

}  // namespace troupe::kokoro
