#pragma once

#include "models/whisper/alignment.hpp"
#include "models/whisper/encoder.hpp"

namespace troupe::whisper {

/// A part of an encoding's sound, and its padding. The decoder can attend to that alone, which
/// costs far less than encoding the part anew.
struct Excerpt {
  /// Of `count` pages from `first`, as far as they hold sound.
  Excerpt(const Encoding& encoding, int first, int count);

  std::vector<std::int32_t> pages;
  int frames = 0;
};

/// At least one token of a sequence. Those before `position` are in its KV cache, `pages`.
struct Feed {
  std::span<const std::int32_t> tokens;
  int position = 0;
  const compute::Pages& pages;
  const Encoding& encoding;
  const Excerpt* excerpt = nullptr;  ///< If set, the decoder attends to this alone.
};

struct AlignmentHead {
  int layer = 0;
  int head = 0;
};

class Decoder {
 public:
  /// `output` names the matrix that gives the logits, where that is not the token embedding.
  Decoder(const layers::Loader& loader, const Shape& shape,
          const std::optional<std::string>& output);

  /// Only fills the KV cache.
  void prefill(const compute::KvCache& cache, std::span<const Feed> feeds) const;
  enum class After { first, last };
  /// A row for each feed: the logits of the token after its last, or its first.
  compute::Tensor logits(const compute::KvCache& cache, std::span<const Feed> feeds,
                         After after = After::last) const;
  /// For each feed, where in its sound `heads` attend as each token is read.
  std::vector<AttentionMap> attention_maps(const compute::KvCache& cache,
                                           std::span<const Feed> feeds,
                                           std::span<const AlignmentHead> heads) const;

 private:
  struct Layer {
    layers::SelfAttention self_attention;
    compute::Norm cross_norm;
    compute::Weights cross_query;
    compute::Weights cross_output;
    layers::FeedForward feed_forward;
  };
  using QueryObserver = std::function<void(const compute::Tensor&, const compute::KvView&)>;

  compute::Tensor run_layers(const compute::KvCache& cache, std::span<const Feed> feeds,
                             const QueryObserver& on_cross_queries = {}) const;

  compute::Backend& backend_;
  int heads_;
  compute::Weights embeddings_;
  compute::Weights output_;
  compute::Tensor positions_;
  std::vector<Layer> layers_;
  compute::Norm norm_;
};

}  // namespace troupe::whisper
