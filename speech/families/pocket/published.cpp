#include "speech/families/pocket/published.hpp"

#include <array>

namespace troupe::speech {
namespace {

constexpr std::array published_models{
    PublishedPocket{"pocket", "english", "en_US", "alba",
                    "db04f0e653473e5c7333c69686ac92b7460b0c1d",
                    "a7056f505a4a8ca72d8b5fb1440071d6f1a35739",
                    "00eac05ed3d16bdc3f6b5d598874019c34a89214", U"", U"", U"’‘"},
    PublishedPocket{"pocket-dutch", "dutch", "nl", "daan",
                    "3e82814a68665eec246ff649b14c71331f955c06",
                    "1e08e6a23401048648a9fdcfde2f89348215c2a7",
                    "4e1e0a3e611c51c0b4ed8174fc10f32a54644303", U"\"“”„«»()[]", U"–", U"’‘"},
    PublishedPocket{"pocket-french", "french", "fr", "estelle",
                    "3e82814a68665eec246ff649b14c71331f955c06",
                    "1e08e6a23401048648a9fdcfde2f89348215c2a7",
                    "8843db76457a91db32077edf8dfcd1c0e3e755fd", U"\"“”„«»()[]", U":–;", U"’‘"},
    PublishedPocket{"pocket-german", "german", "de", "juergen",
                    "3e82814a68665eec246ff649b14c71331f955c06",
                    "1e08e6a23401048648a9fdcfde2f89348215c2a7",
                    "4e1e0a3e611c51c0b4ed8174fc10f32a54644303", U"\"“”„«»()[]", U"–—;", U"’‘"},
    PublishedPocket{"pocket-italian", "italian", "it", "giovanni",
                    "3e82814a68665eec246ff649b14c71331f955c06",
                    "1e08e6a23401048648a9fdcfde2f89348215c2a7",
                    "4e1e0a3e611c51c0b4ed8174fc10f32a54644303", U"\"“”„«»()[]", U"–", U"’‘"},
    PublishedPocket{"pocket-portuguese", "portuguese", "pt", "rafael",
                    "3e82814a68665eec246ff649b14c71331f955c06",
                    "1e08e6a23401048648a9fdcfde2f89348215c2a7",
                    "4e1e0a3e611c51c0b4ed8174fc10f32a54644303", U"\"“”„«»()[]", U"–", U"’‘"},
    PublishedPocket{"pocket-spanish", "spanish", "es", "lola",
                    "3e82814a68665eec246ff649b14c71331f955c06",
                    "1e08e6a23401048648a9fdcfde2f89348215c2a7",
                    "4e1e0a3e611c51c0b4ed8174fc10f32a54644303", U"\"“”„«»()[]¡¿", U"–", U"’‘"},
};

constexpr std::array<std::string_view, 27> published_voices{
    "alba",    "anna",    "azelma",         "bill_boerst", "caro_davy",   "charles", "cosette",
    "daan",    "eponine", "estelle",        "eve",         "fantine",     "george",  "giovanni",
    "jane",    "javert",  "jean",           "juergen",     "lola",        "marius",  "mary",
    "michael", "paul",    "peter_yearsley", "rafael",      "stuart_bell", "vera"};

/// All of those models have these sizes.
constexpr const char* published_sizes = R"(
mimi:
  sample_rate: 24000
  channels: 1
  frame_rate: 12.5
  inner_dim: 32
  quantizer: {dimension: 32}
  transformer: {d_model: 512, num_layers: 2, num_heads: 8, dim_feedforward: 2048, context: 250}
  seanet: {dimension: 512, n_filters: 64, ratios: [6, 5, 4], n_residual_layers: 1, compress: 2,
           kernel_size: 7, residual_kernel_size: 3, last_kernel_size: 3, dilation_base: 2,
           pad_mode: constant}
flow_lm:
  insert_bos_before_voice: true
  transformer: {d_model: 1024, num_layers: 6, num_heads: 16, hidden_scale: 4}
  flow: {dim: 512, depth: 6}
  lookup_table:
    n_bins: 4000
)";

}  // namespace

PocketConfig PublishedPocket::config() const {
  const auto place = [&](std::string_view repository, const char* file, std::string_view at) {
    return hub_place(repository, std::string("languages/").append(folder).append(file), at) + "\n";
  };
  PocketConfig config = parse_pocket_config(
      std::string(published_sizes) + "    tokenizer_path: " +
          place(open_pocket_repository, "/tokenizer.json", tokenizer_commit) +
          "weights_path: " + place(gated_pocket_repository, "/model.safetensors", commit) +
          "weights_path_without_voice_cloning: " +
          place(open_pocket_repository, "/model.safetensors", commit_without_cloning),
      name);
  for (const char32_t character : dropped) config.text.replacements[character] = "";
  for (const char32_t character : commas) config.text.replacements[character] = ",";
  for (const char32_t character : apostrophes) config.text.replacements[character] = "'";
  return config;
}

std::span<const PublishedPocket> published_pockets() { return published_models; }

std::span<const std::string_view> published_pocket_voices() { return published_voices; }

}  // namespace troupe::speech
