#include "speech/hub/whisper_files.hpp"

#include "speech/files/json_file.hpp"
#include "speech/files/safetensors.hpp"
#include "speech/hub/whisper_names.hpp"
#include "troupe/models.hpp"

namespace troupe::speech {
namespace {

constexpr const char* config_file_name = "config.json";

/// Spares the user gigabytes of weights that could not be loaded.
boost::json::value known_type(const std::filesystem::path& config_file) {
  const auto config = read_json_object(config_file);
  const auto* type = config.if_contains("model_type");
  if (type == nullptr) return "whisper";
  if (*type == "whisper" || *type == "audio8_asr_infinite" || *type == "voxtral_realtime")
    return *type;
  throw file_error(config_file,
                   "its model_type is not whisper, audio8_asr_infinite or voxtral_realtime");
}

/// Every cache of one commit comes to read the same files, or a node's fingerprint could differ.
bool fetch_tokenizer(Snapshot& snapshot) {
  snapshot.fetch_optional("tokenizer.json");
  if (snapshot.is_cached("tokenizer.json")) return true;
  if (!snapshot.fetch("vocab.json") || !snapshot.fetch("merges.txt")) return false;
  snapshot.fetch_optional("added_tokens.json");
  snapshot.fetch_optional("tokenizer_config.json");
  return true;
}

std::optional<std::string> fetch_weights(Snapshot& snapshot) {
  if (snapshot.fetch(weights_file_name)) return std::nullopt;
  if (!snapshot.fetch(shard_index_file_name))
    return std::string(weights_file_name) + " (PyTorch pickles and CTranslate2 files are not read)";
  for (const auto& [shard, tensors] : read_shard_index(snapshot.folder() / shard_index_file_name))
    if (!snapshot.fetch(shard)) return shard;
  return std::nullopt;
}

std::optional<std::string> fetch_all(Snapshot& snapshot) {
  if (!snapshot.fetch(config_file_name)) return config_file_name;
  if (const auto type = known_type(snapshot.folder() / config_file_name); type != "whisper") {
    const char* tokenizer = type == "voxtral_realtime" ? "tekken.json" : "tokenizer.json";
    return snapshot.fetch(tokenizer) ? fetch_weights(snapshot) : tokenizer;
  }
  snapshot.fetch_optional("generation_config.json");
  if (!fetch_tokenizer(snapshot)) return "tokenizer.json (or vocab.json and merges.txt)";
  return fetch_weights(snapshot);
}

}  // namespace

FileList whisper_files() { return {config_file_name, fetch_all}; }

}  // namespace troupe::speech

namespace troupe {

bool names_folder(const std::string& model) {
  const std::filesystem::path path = model;
  std::error_code not_a_folder;
  return std::filesystem::is_directory(path, not_a_folder) &&
         (full_model_name(model) == model || speech::file_exists(path / speech::config_file_name));
}

std::filesystem::path fetch_model(const std::string& model, const DownloadObserver& observer) {
  if (names_folder(model)) return model;
  const std::string repository = speech::whisper_repository(model);
  return speech::fetch_snapshot(repository, speech::whisper_files(),
                                speech::hub_settings_from_environment(), observer);
}

}  // namespace troupe
