#pragma once

#include <optional>

#include "models/layers/lstm.hpp"
#include "models/parakeet/shape.hpp"

namespace troupe::parakeet {

struct Emission {
  int token = 0;
  float logprob = 0;
  int frame = 0;
  int frames = 0;  ///< How long it lasts. Several tokens may share a frame.
};

/// One piece's walk along its encoded frames.
struct Decoding {
  bool finished() const { return frame >= frames.rows; }

  compute::Tensor frames;
  compute::Sampler sampler;  ///< For the next token.
  std::vector<Emission> emissions;
  bool has_failed = false;  ///< The network gave what is not a number.

  int frame = 0;
  int tokens_at_frame = 0;
  std::vector<layers::Lstm::State> states;
  /// What the LSTM makes of the tokens so far. It is empty until it has taken in the last one.
  std::optional<compute::Tensor> prediction;
};

/// The token-and-duration transducer: an LSTM over the tokens so far, and a joint network that
/// gives the next token, or a blank, and how many frames to move on.
class Decoder {
 public:
  /// A `Sampler`'s mask is an index into `allowed`, each of which says of every token if it may
  /// come.
  Decoder(const layers::Loader& loader, const DecoderShape& shape,
          std::span<const std::vector<bool>> allowed);

  /// Takes each one step further. None may be finished.
  void step(std::span<Decoding* const> batch) const;

 private:
  void predict(std::span<Decoding* const> batch) const;
  void move_on(Decoding& decoding, const compute::Choice& token, int frames) const;

  compute::Backend& backend_;
  DecoderShape shape_;
  compute::Weights embeddings_;
  std::vector<layers::Lstm> layers_;
  compute::Weights projection_;
  compute::Weights joint_;
  compute::Tensor masks_;  // The last allows only durations.
};

}  // namespace troupe::parakeet
