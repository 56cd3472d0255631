#include "speech/families/whisper/family.hpp"

#include "speech/families/whisper/model.hpp"
#include "speech/families/whisper/padding.hpp"

namespace troupe::speech {
namespace {

/// An encoder layer's tensors that are alive at once, as multiples of its input, with room for
/// gaps.
constexpr std::size_t hidden_sizes_in_a_layer = 16;

std::vector<ShortName> whisper_names() {
  return {
      {"tiny", "openai/whisper-tiny"},
      {"tiny.en", "openai/whisper-tiny.en"},
      {"base", "openai/whisper-base"},
      {"base.en", "openai/whisper-base.en"},
      {"small", "openai/whisper-small"},
      {"small.en", "openai/whisper-small.en"},
      {"medium", "openai/whisper-medium"},
      {"medium.en", "openai/whisper-medium.en"},
      // Other Whisper programs mean the newest by "large"; on the hub, whisper-large is the first.
      {"large", "openai/whisper-large-v3"},
      {"large-v1", "openai/whisper-large"},
      {"large-v2", "openai/whisper-large-v2"},
      {"large-v3", "openai/whisper-large-v3"},
      {"large-v3-turbo", "openai/whisper-large-v3-turbo"},
      {"turbo", "openai/whisper-large-v3-turbo"},
      {"distil-small.en", "distil-whisper/distil-small.en"},
      {"distil-medium.en", "distil-whisper/distil-medium.en"},
      {"distil-large-v2", "distil-whisper/distil-large-v2"},
      {"distil-large-v3", "distil-whisper/distil-large-v3"},
      {"distil-large-v3.5", "distil-whisper/distil-large-v3.5"},
  };
}

std::vector<std::string> english_by_name(std::string_view name) {
  if (name.ends_with(".en") || name.starts_with("distil-whisper/distil-")) return {"en"};
  return {};
}

/// "small" for "whisper-small" and "systran/faster-whisper-small", and so on. Any other owner's
/// model may be a fine-tune, and so keeps its name.
std::string short_whisper_name(std::string name) {
  constexpr std::string_view conversion = "faster-";
  const std::size_t start = name.rfind('/') + 1;
  if (name.substr(start).starts_with(conversion)) name.erase(0, start + conversion.size());
  if (name.ends_with("-ct2")) name.resize(name.size() - 4);
  for (const std::string_view prefix : {"whisper-", "distil-whisper-"}) {
    if (name.starts_with(prefix)) name.erase(prefix.find("whisper-"), 8);
  }
  return name;
}

/// Optional files are always asked for. Two machines with the same commit then read the same files,
/// and so have the same fingerprint.
std::optional<std::string> fetch_whisper_files(hub::Snapshot& snapshot, std::string_view /*type*/) {
  snapshot.fetch_optional("generation_config.json");
  snapshot.fetch_optional("tokenizer.json");
  if (snapshot.is_cached("tokenizer.json")) return std::nullopt;
  if (!snapshot.fetch("vocab.json") || !snapshot.fetch("merges.txt"))
    return "tokenizer.json (or vocab.json and merges.txt)";
  snapshot.fetch_optional("added_tokens.json");
  snapshot.fetch_optional("tokenizer_config.json");
  return std::nullopt;
}

}  // namespace

MemoryNeeds whisper_memory_needs(const whisper::Shape& shape, const compute::Backend& backend,
                                 const Device& device) {
  const std::size_t page = backend.page_bytes(shape.decoder.layers, shape.width);
  const std::size_t hidden = sizeof(float) * shape.encoder.positions * shape.width;
  return {.fixed = backend.weight_bytes(shape.parameters()) +
                   hidden_sizes_in_a_layer * hidden * device.parallel_sequences,
          .window = page * (compute::pages_for(shape.encoder.positions) +
                            compute::pages_for(shape.decoder.positions)),
          .page = page,
          // A member keeps its hidden rows between encoder turns. Its text and logits take less.
          .beside_window = 3 * hidden + sizeof(float) * shape.vocabulary};
}

AsrFamily whisper_family() {
  return {.model_types = {"whisper"},
          .short_names = whisper_names(),
          .languages_by_name = english_by_name,
          .own_name = short_whisper_name,
          .fetch_files = fetch_whisper_files,
          .open_files = [](const auto& folder) { const WhisperFiles files(folder); },
          .memory_needs =
              [](const auto& folder, const compute::Backend& backend, const Device& device) {
                return whisper_memory_needs(read_whisper_shape(folder), backend, device);
              },
          .wants_long_pieces =
              [](const auto& folder, Padding padding) {
                return wants_long_pieces(read_whisper_shape(folder), padding);
              },
          .load = load_whisper};
}

}  // namespace troupe::speech
