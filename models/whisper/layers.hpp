#pragma once

#include "models/layers/loader.hpp"
#include "models/layers/transformer.hpp"

// The blocks that the encoder and the decoder both have, under their names in transformers.
namespace troupe::whisper {

/// Keys have no bias, since the softmax would cancel it.
inline layers::SelfAttention load_self_attention(const layers::Loader& loader,
                                                 const std::string& layer, int width) {
  const std::string name = layer + ".self_attn";
  return {loader.layer_norm(name + "_layer_norm", width),
          loader.linear({{name + ".q_proj", width},
                         {name + ".k_proj", width, layers::Bias::none},
                         {name + ".v_proj", width}},
                        width),
          loader.linear({{name + ".out_proj", width}}, width)};
}

inline layers::FeedForward load_feed_forward(const layers::Loader& loader, const std::string& layer,
                                             int width, int size) {
  return {loader.layer_norm(layer + ".final_layer_norm", width),
          loader.linear({{layer + ".fc1", size}}, width), layers::FeedForward::Activation::gelu,
          loader.linear({{layer + ".fc2", width}}, size)};
}

inline compute::Tensor load_positions(const layers::Loader& loader, const std::string& stack,
                                      int positions, int width) {
  const auto table = loader.find(stack + ".embed_positions.weight", {positions, width});
  return loader.backend.upload(table.values(), width);
}

}  // namespace troupe::whisper
