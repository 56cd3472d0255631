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
  bool wants_logits = false;

  int frame = 0;
  int tokens_at_frame = 0;
  std::optional<int> last_token;
  std::vector<layers::Lstm::State> states;
  /// What the LSTM makes of the tokens so far. It is empty until it has taken in the last one.
  std::optional<compute::Tensor> prediction;
};

/// What the network expects where a decoding stands.
struct Outlook {
  compute::Choice choice;  ///< Its logprob is not finite if the network gave what is not a number.
  int frames = 0;
  std::vector<float> logits;  ///< Of the tokens and the blank, if they are wanted.
};

/// Takes a token, which lasts `frames`. Gives nothing for the blank.
std::optional<Emission> move_on(Decoding& decoding, const DecoderShape& shape, int token,
                                int frames);

/// The token-and-duration transducer: an LSTM over the tokens so far, and a joint network that
/// gives the next token, or a blank, and how many frames to move on.
class Decoder {
 public:
  /// A `Sampler`'s mask is an index into `allowed`, each of which says of every token if it may
  /// come.
  Decoder(const layers::Loader& loader, const DecoderShape& shape,
          std::span<const std::vector<bool>> allowed);

  /// None may be finished.
  std::vector<Outlook> look_ahead(std::span<Decoding* const> batch) const;

 private:
  void predict(std::span<Decoding* const> batch) const;

  compute::Backend& backend_;
  DecoderShape shape_;
  compute::Weights embeddings_;
  std::vector<layers::Lstm> layers_;
  compute::Weights projection_;
  compute::Weights joint_;
  compute::Tensor masks_;  // The last allows only durations.
};

}  // namespace troupe::parakeet
