#pragma once

#include <algorithm>
#include <cmath>
#include <fstream>
#include <random>

#include "compute/reference_backend.hpp"
#include "fixtures/weights_file.hpp"
#include "models/pocket/language_model.hpp"
#include "models/pocket/mimi.hpp"
#include "speech/families/pocket/config.hpp"
#include "tests/support/scratch_folder.hpp"

namespace troupe::test {

/// Pocket TTS with small random weights, and no stored voices. Each byte of a text is a token, and
/// each part of one takes 12 frames.
class SmallPocket {
 public:
  SmallPocket() {
    std::ofstream(config()) << yaml;
    write_tokenizer();
    write_tensors(speech::parse_pocket_config(yaml, config()).shape);
  }

  std::string config() const { return folder_ / "small.yaml"; }
  std::filesystem::path tokenizer() const { return folder_ / "tokenizer.json"; }

 private:
  static constexpr const char* yaml = R"(
weights_path: model.safetensors
default_eos_threshold: -1000
model_recommended_frames_after_eos: 6
flow_lm:
  insert_bos_before_voice: true
  flow: {depth: 1, dim: 16, type: drifting}
  transformer: {d_model: 32, hidden_scale: 2, num_heads: 2, num_layers: 1}
  lookup_table: {n_bins: 257, tokenizer_path: tokenizer.json}
mimi:
  sample_rate: 24000
  channels: 1
  frame_rate: 12.5
  quantizer: {dimension: 8}
  transformer: {d_model: 16, num_heads: 1, num_layers: 1, context: 50, dim_feedforward: 32}
  seanet: {dimension: 16, n_filters: 4, n_residual_layers: 1, ratios: [6, 5, 4], kernel_size: 7,
           residual_kernel_size: 3, last_kernel_size: 3, dilation_base: 2, pad_mode: constant,
           compress: 2}
)";

  /// Stands for the files, and notes which tensors the networks ask it for.
  struct TensorList {
    static bool contains(const std::string& name) {
      return name.ends_with("layers.0.norm1.weight") || name.ends_with("blocks.0.in_ln.weight");
    }
    hub::TensorReader reader(const std::string& name, const layers::Dimensions& shape) const {
      shapes[name] = shape;
      return [](std::size_t /*first*/, std::span<float> values) { std::ranges::fill(values, 0); };
    }

    mutable std::map<std::string, layers::Dimensions> shapes;
  };

  void write_tokenizer() const {
    constexpr std::string_view digits = "0123456789ABCDEF";
    std::ofstream file(tokenizer());
    file
        << R"({"model": {"type": "Unigram", "unk_id": 0, "byte_fallback": true, "vocab": [["<unk>", 0])";
    for (int byte = 0; byte < 256; ++byte)
      file << ", [\"<0x" << digits[byte / 16] << digits[byte % 16] << ">\", 0]";
    file << "]}}";
  }

  void write_tensors(const pocket::Shape& shape) const {
    const auto backend = compute::make_reference_backend();
    const TensorList list;
    const layers::Loader loader(*backend, list);
    const pocket::LanguageModel language_model(loader, shape, 1);
    const pocket::MimiDecoder decoder(loader, shape, 1);
    const pocket::MimiEncoder encoder(loader, shape);

    std::mt19937 random(1);
    std::vector<fixtures::TensorToWrite> tensors;
    for (const auto& [name, dimensions] : list.shapes) {
      const auto fill = [&random, outputs = dimensions.front()](std::span<float> values) {
        const auto inputs = static_cast<float>(values.size()) / static_cast<float>(outputs);
        std::normal_distribution<float> normal(0, 0.7F / std::sqrt(inputs));
        for (float& value : values) value = normal(random);
      };
      tensors.push_back({name, dimensions, fill});
    }
    fixtures::write_weights(folder_.path(), tensors);
  }

  ScratchFolder folder_;
};

/// Stands for a recording of a voice. Each pitch is another.
inline std::vector<float> hum(double pitch, double seconds = 1.5) {
  std::vector<float> samples(static_cast<std::size_t>(seconds * 24000));
  for (std::size_t i = 0; i < samples.size(); ++i)
    samples[i] = static_cast<float>(0.5 * std::sin(pitch * static_cast<double>(i) / 3820));
  return samples;
}

}  // namespace troupe::test
