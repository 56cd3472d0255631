#pragma once

#include <optional>

#include "models/pocket/flow.hpp"
#include "models/pocket/transformer.hpp"

namespace troupe::pocket {

/// What the language model gives for 80 ms.
struct Frame {
  std::vector<float> latent;
  float end_logit = 0;  ///< High once the text has been spoken.
};

/// The backbone reads a voice, a text and the latents so far. The flow network draws the next one.
class LanguageModel {
 public:
  struct Start {
    KvState& state;  ///< Just opened.
    const Prompt& voice;
    std::span<const std::int32_t> tokens;
    std::vector<float> noise;
  };
  struct Step {
    KvState& state;
    std::span<const float> latent;  ///< The last one.
    std::vector<float> noise;
  };

  LanguageModel(const layers::Loader& loader, const Shape& shape, int pages);

  /// Throws if too few pages are free.
  KvState open(int pages) { return backbone_.open(pages); }
  /// The first frame of each.
  std::vector<Frame> start(std::span<const Start> members) const;
  std::vector<Frame> step(std::span<const Step> members) const;
  /// Adds the next of the encoder's rows to the prompt of a voice.
  void listen(compute::Tensor rows, KvState& state, Prompt& voice) const;

 private:
  std::vector<Frame> frames_after(const compute::Tensor& hidden,
                                  std::span<const float> noise) const;

  compute::Backend& backend_;
  int latent_;
  compute::Weights embeddings_;
  std::optional<compute::Weights> widening_;  // Of embeddings with a low rank.
  compute::Weights input_;
  compute::Tensor speech_start_;
  std::optional<compute::Tensor> voice_start_;
  Transformer backbone_;
  compute::Norm last_norm_;
  std::optional<compute::Weights> narrowing_;  // To the flow network's condition.
  compute::Weights end_;
  Flow flow_;
};

}  // namespace troupe::pocket
