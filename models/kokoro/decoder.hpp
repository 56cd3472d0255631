#pragma once

#include "models/kokoro/prosody.hpp"

namespace troupe::kokoro {

/// What each phoneme sounds like in its context, whoever says it.
class TextEncoder {
 public:
  TextEncoder(const Loader& loader, int symbols);

  int outputs() const { return phonemes_.columns; }
  Tensor encode(Backend& backend, const compute::Indices& ids) const;

 private:
  Tensor phonemes_;
  std::vector<std::pair<Convolution, compute::Norm>> layers_;
  layers::TwoWayLstm lstm_;
};

/// Makes the generator's input, at two rows for a frame, from the phonemes and the prosody.
class Decoder {
 public:
  struct State {
    Tensor hidden;
    Tensor conditions;  ///< The phonemes and the prosody again, which each block is also given.
  };

  Decoder(const Loader& loader, int text_width);

  int outputs() const { return blocks_.back().outputs(); }
  int blocks() const { return static_cast<int>(blocks_.size()); }
  /// `text` has a row for each frame. Each of the blocks must then be run on the result, in order.
  State begin(Backend& backend, const Tensor& text, const Contours& contours,
              const Tensor& style) const;
  void run_block(Backend& backend, int index, State& state, const Tensor& style) const;

 private:
  /// A convolution of one channel, with three taps and a stride of 2.
  struct Halving {
    Halving(const Loader& loader, const std::string& name);
    float at(std::span<const float> contour, std::size_t frame) const;

    std::vector<float> taps;
    float bias;
  };

  Halving pitch_;
  Halving energy_;
  ResidualBlock first_;
  Convolution narrow_text_;
  std::vector<ResidualBlock> blocks_;
};

}  // namespace troupe::kokoro
