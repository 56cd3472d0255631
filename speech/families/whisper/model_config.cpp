#include "speech/families/whisper/model_config.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "hub/files/json_settings.hpp"
#include "hub/files/model_file.hpp"
#include "speech/families/whisper/default_task.hpp"
#include "troupe/transcription.hpp"

namespace troupe::speech {
namespace {

namespace json = boost::json;

constexpr int multilingual_vocabulary = 51865;
constexpr int english_end_token = 50256;
constexpr int multilingual_end_token = 50257;

/// No tensor's shape shows the number of heads, and a wrong one gives nonsense. But the published
/// sizes all have heads of 64, and so has whatever was fine-tuned or distilled from them.
void require_published_heads(const hub::JsonSettings& config, const whisper::Shape& shape) {
  constexpr int head_size = 64;
  constexpr std::array<std::pair<int, int>, 5> widths_and_encoder_layers{
      {{384, 4}, {512, 6}, {768, 12}, {1024, 24}, {1280, 32}}};
  const std::pair size(shape.width, shape.encoder.layers);
  if (std::ranges::count(widths_and_encoder_layers, size) == 0) return;
  const auto require = [&](const std::string& key, int heads) {
    if (heads * head_size == shape.width) return;
    config.refuse(key + " is " + std::to_string(heads) + ", but a Whisper of this size has " +
                  std::to_string(shape.width / head_size));
  };
  require("encoder_attention_heads", shape.encoder.heads);
  require("decoder_attention_heads", shape.decoder.heads);
}

whisper::Shape read_shape(const hub::JsonSettings& config) {
  config.expect("activation_function", "gelu");
  const int width = config.integer("d_model", 1, 8192);
  const auto stack = [&](const std::string& name, const char* positions, int least, int most) {
    const whisper::StackShape shape{config.integer(name + "_layers", 1, 256),
                                    config.integer(name + "_attention_heads", 1, width),
                                    config.integer(name + "_ffn_dim", 1, 32768),
                                    config.integer(positions, least, most)};
    if (width % shape.heads != 0) config.refuse(name + "_attention_heads must divide d_model");
    return shape;
  };
  const whisper::Shape shape{config.integer("num_mel_bins", 1, 256), width,
                             config.integer("vocab_size", 2, 1 << 20),
                             stack("encoder", "max_source_positions", 50, 6000),
                             stack("decoder", "max_target_positions", 12, 8192)};
  require_published_heads(config, shape);
  return shape;
}

/// Those of the generation config, where a fine-tune may add its own, or else the tokenizer's.
std::vector<std::string> read_language_codes(const hub::JsonSettings& generation,
                                             const text::Tokenizer& tokenizer) {
  std::vector<std::string> codes;
  if (generation.find("lang_to_id") == nullptr) {
    codes = language_codes();
    std::erase_if(
        codes, [&](const std::string& code) { return !tokenizer.added_token("<|" + code + "|>"); });
  }
  for (const auto& entry : generation.table("lang_to_id")) {
    const std::string_view spelling = entry.key();
    if (spelling.size() > 4 && spelling.starts_with("<|") && spelling.ends_with("|>"))
      codes.emplace_back(spelling.substr(2, spelling.size() - 4));
  }
  return codes;
}

/// The generation config's ids, or the tokenizer's where a model has none.
SpecialTokens read_tokens(const hub::JsonSettings& generation, const text::Tokenizer& tokenizer,
                          int vocabulary) {
  const auto id = [&](const json::value* stated, const std::string& spelling) {
    const auto known = tokenizer.added_token(spelling);
    const json::value spelt = known.value_or(0);
    if (stated != nullptr && stated->is_array() && stated->get_array().size() == 1) {
      stated = stated->get_array().data();
    }
    if (stated == nullptr && known) stated = &spelt;
    const int number = generation.integer("the id of " + spelling, stated, 1, vocabulary - 1);
    if (known && number != *known) {
      generation.refuse("the id of " + spelling + " is " + std::to_string(number) +
                        ", but the tokenizer's is " + std::to_string(*known));
    }
    return number;
  };
  const auto entry = [&](const char* table, const std::string& key) -> const json::value* {
    const json::value* found = generation.find(table);
    return found != nullptr && found->is_object() ? found->get_object().if_contains(key) : nullptr;
  };

  SpecialTokens tokens;
  tokens.end = id(generation.find("eos_token_id"), "<|endoftext|>");
  tokens.start = id(generation.find("decoder_start_token_id"), "<|startoftranscript|>");
  tokens.start_of_prompt = id(generation.find("prev_sot_token_id"), "<|startofprev|>");
  tokens.no_timestamps = id(generation.find("no_timestamps_token_id"), "<|notimestamps|>");
  tokens.no_speech = tokens.no_timestamps - 1;
  const bool multilingual = generation.flag(
      "is_multilingual", vocabulary >= multilingual_vocabulary && tokens.end != english_end_token);
  if (tokens.end == (multilingual ? english_end_token : multilingual_end_token)) {
    generation.refuse(std::string("is_multilingual contradicts the tokenizer, which is ") +
                      (multilingual ? "English-only" : "multilingual"));
  }
  if (!multilingual) return tokens;

  tokens.transcribe = id(entry("task_to_id", "transcribe"), "<|transcribe|>");
  tokens.translate = id(entry("task_to_id", "translate"), "<|translate|>");
  for (const std::string& code : read_language_codes(generation, tokenizer)) {
    const std::string spelling = "<|" + code + "|>";
    tokens.languages[code] = id(entry("lang_to_id", spelling), spelling);
  }
  if (tokens.languages.empty()) generation.refuse("the model is multilingual, but has no language");
  return tokens;
}

/// A token with no bytes would vanish from the text without a sign.
void require_text_tokens(const std::filesystem::path& folder, const text::Tokenizer& tokenizer,
                         int end) {
  // The last of the multilingual text tokens is empty by design.
  for (int id = 0; id < end - 1; ++id) {
    if (!tokenizer.bytes(id).empty()) continue;
    const auto whole = folder / "tokenizer.json";
    throw hub::file_error(hub::file_exists(whole) ? whole : folder / "vocab.json",
                          "it has no token " + std::to_string(id) + ", which the model can write");
  }
}

std::vector<int> read_ids(const hub::JsonSettings& generation, const char* key, int vocabulary) {
  std::vector<int> ids;
  for (const json::value& id : generation.list(key)) {
    ids.push_back(generation.integer(std::string("each of ") + key, &id, 0, vocabulary - 1));
  }
  return ids;
}

std::vector<whisper::AlignmentHead> read_alignment_heads(const hub::JsonSettings& generation,
                                                         const whisper::StackShape& decoder) {
  std::vector<whisper::AlignmentHead> heads;
  for (const json::value& pair : generation.list("alignment_heads")) {
    if (!pair.is_array() || pair.get_array().size() != 2) {
      generation.refuse("each of alignment_heads must be a layer and a head");
    }
    const whisper::AlignmentHead head{
        generation.integer("an alignment layer", &pair.get_array().front(), 0, 255),
        generation.integer("an alignment head", &pair.get_array().back(), 0, 8191)};
    // Some distilled models still list their teacher's heads.
    if (head.layer < decoder.layers && head.head < decoder.heads) heads.push_back(head);
  }
  if (!heads.empty()) return heads;
  for (int layer = decoder.layers / 2; layer < decoder.layers; ++layer) {
    for (int head = 0; head < decoder.heads; ++head) heads.push_back({layer, head});
  }
  return heads;
}

}  // namespace

whisper::Shape read_whisper_shape(const std::filesystem::path& folder) {
  return read_shape(hub::JsonSettings(folder / "config.json"));
}

WhisperConfig read_whisper_config(const std::filesystem::path& folder,
                                  const text::Tokenizer& tokenizer) {
  const hub::JsonSettings config(folder / "config.json");
  const auto generation_file = folder / "generation_config.json";
  std::optional<hub::JsonSettings> separate;
  const hub::JsonSettings& generation =
      hub::file_exists(generation_file) ? separate.emplace(generation_file) : config;
  const whisper::Shape shape = read_shape(config);
  const SpecialTokens tokens = read_tokens(generation, tokenizer, shape.vocabulary);
  require_text_tokens(folder, tokenizer, tokens.end);
  return {shape,
          config.flag("tie_word_embeddings", true),
          tokens,
          read_ids(generation, "suppress_tokens", shape.vocabulary),
          read_ids(generation, "begin_suppress_tokens", shape.vocabulary),
          read_alignment_heads(generation, shape.decoder),
          read_default_task(generation, config, tokens)};
}

}  // namespace troupe::speech
