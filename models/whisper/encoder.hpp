#pragma once

#include "compute/page_pool.hpp"
#include "models/whisper/frames.hpp"
#include "models/whisper/layers.hpp"
#include "models/whisper/shape.hpp"

namespace troupe::whisper {

/// One piece of sound on its way through the encoder, and afterwards what the decoder attends to.
struct Encoding {
  /// Two rows of mel bins for each frame of sound, and then one that stands for all padding.
  std::vector<float> mel;
  Frames frames;
  compute::Pages pages;  ///< Its part of the KV cache, with room for `frames`.
  int steps_done = 0;
  compute::Tensor hidden;
};

/// Runs in steps of about one layer, so that no turn is long. The last steps write the keys and
/// values for the decoder's cross-attention to the encoding's pages. Until then, the encoder's
/// self-attention uses those pages.
class Encoder {
 public:
  Encoder(const layers::Loader& loader, const Shape& shape);

  /// Of a whole pass.
  int steps() const;
  /// Takes each encoding up to `count` steps further. Those at the same step run as one batch.
  void advance(const compute::KvCache& cache, std::span<Encoding* const> encodings,
               int count = 1) const;
  bool finished(const Encoding& encoding) const { return encoding.steps_done == steps(); }

 private:
  struct Layer {
    layers::SelfAttention attention;
    layers::FeedForward feed_forward;
  };

  compute::Tensor embed(const Encoding& encoding) const;
  void run_steps(const compute::KvCache& cache, int first_step, int end_step,
                 std::span<Encoding* const> batch) const;
  void run_step(const compute::KvCache& cache, const compute::Packing& packing, int step,
                const compute::Tensor& key_bias, compute::Tensor& hidden) const;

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
