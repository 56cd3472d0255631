#pragma once

#include <vector>

// The sizes of Pocket TTS, as its makers' configs give them.
namespace troupe::pocket {

struct TransformerShape {
  int width = 0;
  int layers = 0;
  int heads = 0;
  int key_heads = 0;  ///< Fewer than `heads` if several share their keys and values.
  int head_size = 0;
  int feed_forward = 0;
  int window = 0;  ///< How many positions each one sees; 0 for all before it.
  double longest_period = 0;
  bool has_layer_scales = false;

  int attention_width() const { return heads * head_size; }
};

/// SEANet, the convolutions between sound and Mimi's transformers.
struct SeanetShape {
  int width = 0;    ///< At the transformer's end.
  int filters = 0;  ///< At the sound's end. They double with each ratio.
  std::vector<int> ratios;
  int residual_layers = 0;
  int first_taps = 0;
  int residual_taps = 0;
  int last_taps = 0;
  int dilation_base = 0;
  int compression = 0;

  int samples_per_row() const {
    int samples = 1;
    for (const int ratio : ratios) samples *= ratio;
    return samples;
  }
};

/// One half of Mimi.
struct CodecShape {
  SeanetShape seanet;
  TransformerShape transformer;
};

/// How the flow network's output becomes a latent.
enum class FlowKind {
  self_distilled,  ///< It is added to the noise, and the network is told of the times 0 and 1.
  pointwise,       ///< It is added to the noise.
  drifting,        ///< It is the latent.
};

struct FlowShape {
  FlowKind kind = FlowKind::self_distilled;
  int width = 0;
  int blocks = 0;
};

struct Shape {
  int vocabulary = 0;
  int embedding_rank = 0;  ///< 0 if embeddings are as wide as the backbone.
  TransformerShape backbone;
  int condition_width = 0;  ///< 0 if the flow network takes the backbone's output as it is.
  FlowShape flow;
  int latent = 0;
  bool marks_voice_start = false;

  int sample_rate = 0;
  int samples_per_frame = 0;
  CodecShape decoder;
  CodecShape encoder;
  int encoded_width = 0;

  /// In that half's transformer.
  int rows_per_frame(const CodecShape& half) const {
    return samples_per_frame / half.seanet.samples_per_row();
  }
};

}  // namespace troupe::pocket
