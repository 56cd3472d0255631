#pragma once

#include "models/kokoro/blocks.hpp"

namespace troupe::kokoro {

/// PL-BERT: an ALBERT over phonemes, which runs its one post-norm layer again and again.
class Albert {
 public:
  explicit Albert(const Loader& loader);

  int symbols() const { return phonemes_.rows; }
  int positions() const { return positions_.rows; }
  int outputs() const { return output_.outputs; }
  /// A row for each id.
  Tensor encode(Backend& backend, const compute::Indices& ids) const;

 private:
  Tensor phonemes_;
  Tensor positions_;  // With the embedding of the one type of token added.
  compute::Norm embedding_norm_;
  compute::Weights input_;
  compute::Neighbourhood heads_;
  compute::Weights query_key_value_;
  compute::Weights attention_output_;
  compute::Norm attention_norm_;
  compute::Weights expand_;
  compute::Weights contract_;
  compute::Norm layer_norm_;
  compute::Weights output_;
};

}  // namespace troupe::kokoro
