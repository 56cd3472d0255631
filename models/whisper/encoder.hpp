#pragma once

#include "compute/page_pool.hpp"
#include "models/whisper/frames.hpp"
#include "models/whisper/layers.hpp"

namespace troupe::whisper {

/// One piece of sound on its way through the encoder, and afterwards what the decoder attends to.
struct Encoding {
  /// Two rows of mel bins for each frame of sound, and then one that stands for all padding.
  std::vector<float> mel;
  Frames frames;
  compute::Pages pages;  ///< Room for `frames`.
  int steps_done = 0;
  compute::Tensor hidden;
};

/// Runs in steps of about one layer, so that no turn is long. The last steps leave each decoder
/// layer's keys and values in the encoding's pages; until then those serve its own attention.
class Encoder {
 public:
  Encoder(const Loader& loader, const Shape& shape);

  /// Takes each encoding one step further. Those at the same step run as one batch.
  void advance(const compute::Cache& cache, std::span<Encoding* const> encodings) const;
  bool finished(const Encoding& encoding) const;

 private:
  struct Layer {
    SelfAttention attention;
    FeedForward feed_forward;
  };

  compute::Tensor embed(const Encoding& encoding) const;
  void run_step(const compute::Cache& cache, int step, std::span<Encoding* const> batch) const;

  compute::Backend& backend_;
  Shape shape_;
  compute::Weights first_convolution_;
  compute::Weights second_convolution_;
  compute::Tensor positions_;
  std::vector<Layer> layers_;
  compute::Norm norm_;
  std::vector<compute::Weights> decoder_keys_values_;
};

}  // namespace troupe::whisper
