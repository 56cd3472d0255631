#pragma once

#include "compute/packing.hpp"
#include "models/layers/loader.hpp"

namespace troupe::vits {

using layers::Convolution;
using layers::Kernel;
using layers::Loader;
using layers::Parameter;
using layers::require;

/// Only a voice with several speakers has it.
inline constexpr const char* speaker_table = "emb_g.weight";

inline compute::Norm load_norm(const Loader& loader, const std::string& layer, int width) {
  return loader.layer_norm(layer, width, ".gamma", ".beta");
}

/// What each speaker adds to a layer's outputs.
struct SpeakerBias {
  /// A row for each of these speakers, or nothing if the voice has only one.
  std::optional<compute::Tensor> for_rows(compute::Backend& backend,
                                          const compute::Indices& speakers) const {
    if (!table) return std::nullopt;
    return backend.gather(*table, speakers, 1);
  }

  std::optional<compute::Tensor> table;
};

/// Runs `layer` on every speaker's embedding, and divides its outputs into `count` biases.
inline std::vector<SpeakerBias> load_speaker_biases(const Loader& loader, const std::string& layer,
                                                    int count, int width) {
  std::vector<SpeakerBias> biases(count);
  if (!loader.contains(speaker_table)) return biases;
  compute::Backend& backend = loader.backend;
  const Parameter stored = loader.find(speaker_table, {Loader::any, Loader::any});
  const compute::Tensor table = backend.upload(stored.values(), static_cast<int>(stored.shape[1]));
  const Kernel whole = loader.kernel(layer, count * width, table.columns);
  require(whole.taps == 1, layer + " has a kernel size other than 1");
  const compute::Runs runs = compute::one_run(backend, table.rows);
  for (int i = 0; i < count; ++i)
    biases[i].table = loader.load(whole.some_outputs(i * width, width)).apply(backend, table, runs);
  return biases;
}

inline const compute::Tensor* or_null(const std::optional<compute::Tensor>& tensor) {
  return tensor ? &*tensor : nullptr;
}

}  // namespace troupe::vits
