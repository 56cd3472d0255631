#include "speech/families/piper/voice_config.hpp"

#include <algorithm>
#include <charconv>

#include "base/printable.hpp"
#include "base/utf8.hpp"
#include "hub/files/json_settings.hpp"
#include "hub/files/model_file.hpp"
#include "text/unicode.hpp"
#include "troupe/synthesis.hpp"

namespace troupe::speech {
namespace {

namespace fs = std::filesystem;
namespace json = boost::json;

constexpr int most_symbols = 1 << 16;
constexpr int most_speakers = 1 << 16;
constexpr std::size_t most_in_an_entry = 8;
constexpr std::size_t most_clusters = 256;
constexpr int speakers_in_an_error = 10;

/// Calls `take` with each phoneme of a table and each value of its list.
template <class Take>
void read_table(const hub::JsonSettings& settings, const std::string& key, const Take& take) {
  for (const auto& [name, values] : settings.table(key)) {
    if (!values.is_array() || values.get_array().size() > most_in_an_entry) {
      settings.refuse("each entry of " + key + " must be a list of at most " +
                      std::to_string(most_in_an_entry));
    }
    const std::u32string phoneme = base::code_points(name);
    if (phoneme.empty()) continue;
    for (const json::value& value : values.get_array()) take(phoneme, value);
  }
}

/// Phonemes without an id are left out, so a voice with no letters would say nothing. eSpeak NG
/// writes most phonemes of any language as plain Latin letters.
bool has_letters(const VoiceConfig& config) {
  return std::ranges::any_of(config.phoneme_ids, [&](const auto& entry) {
    if (entry.first.size() > 1) return false;
    const char32_t letter = entry.first.front();
    if (!config.espeak_voice.empty()) return letter >= U'a' && letter <= U'z';
    const auto category = text::category_of(letter);
    return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO;
  });
}

void read_vowel_clusters(const hub::JsonSettings& settings, VoiceConfig& config) {
  const json::array clusters = settings.list("vowel_clusters");
  constexpr const char* form = R"(vowel_clusters must be up to 256 lists such as ["a", "ɪ"])";
  if (clusters.size() > most_clusters) settings.refuse(form);
  for (const json::value& parts : clusters) {
    std::string cluster;
    for (const json::value& part : parts.is_array() ? parts.get_array() : json::array{parts}) {
      if (!part.is_string()) settings.refuse(form);
      cluster += part.get_string();
    }
    config.vowel_clusters.push_back(base::code_points(cluster));
    if (!config.phoneme_ids.contains(config.vowel_clusters.back())) {
      settings.refuse("phoneme_id_map has no id for the vowel cluster \"" +
                      base::printable(cluster.substr(0, 40)) + '"');
    }
  }
}

void read_phonemes(const hub::JsonSettings& settings, VoiceConfig& config) {
  const std::string type = settings.text("phoneme_type");
  // One release of Piper's training wrote the name of its enumerator.
  if (type.empty() || type == "espeak" || type == "PhonemeType.ESPEAK") {
    config.espeak_voice = settings.text("espeak.voice");
    if (config.espeak_voice.empty()) settings.refuse("espeak.voice is missing");
    if (config.espeak_voice == "ar") {
      settings.refuse(
          "an Arabic voice needs the text's vowels added by a network of Piper's, which Troupe "
          "does not run");
    }
  } else if (type != "text") {
    settings.expect("phoneme_type", "espeak");
  }
  read_table(settings, "phoneme_id_map", [&](const std::u32string& phoneme, const json::value& id) {
    config.phoneme_ids[phoneme].push_back(settings.integer("a phoneme's id", &id, 0, most_symbols));
  });
  for (const char mark : {'^', '$', '_'}) {
    if (!config.phoneme_ids.contains(std::u32string(1, mark))) {
      settings.refuse(std::string("phoneme_id_map has no id for ") + mark);
    }
  }
  if (!has_letters(config)) settings.refuse("phoneme_id_map has no letters");
  read_table(settings, "phoneme_map", [&](const std::u32string& phoneme, const json::value& other) {
    if (!other.is_string()) settings.refuse("phoneme_map must list phonemes as text");
    for (const char32_t letter : base::code_points(other.get_string()).substr(0, most_in_an_entry))
      config.phoneme_replacements[phoneme].push_back({letter});
  });
  if (!config.espeak_voice.empty()) read_vowel_clusters(settings, config);
}

fs::path settings_beside(const fs::path& onnx_file) {
  fs::path usual = fs::path(onnx_file) += ".json";
  for (const fs::path& file : {usual, fs::path(onnx_file).replace_extension(".json"),
                               fs::path(onnx_file).replace_filename("config.json")}) {
    if (hub::file_exists(file)) return file;
  }
  return usual;
}

}  // namespace

int VoiceConfig::speaker_number(std::string_view speaker) const {
  if (speaker.empty()) return default_speaker;
  if (const auto named = speaker_numbers.find(speaker); named != speaker_numbers.end()) {
    return named->second;
  }
  int number = -1;
  const char* begin = speaker.data();
  const char* end = begin + speaker.size();
  const bool is_number = std::from_chars(begin, end, number).ptr == end;
  if (is_number && number >= 0 && number < speakers) return number;

  std::string message =
      "the voice has no speaker \"" + base::printable(speaker.substr(0, 80)) + "\"; ";
  if (speakers == 1) throw Error(ErrorCode::invalid_input, message + "it has only one");
  message += "give a number from 0 to " + std::to_string(speakers - 1);
  for (int listed = 0; const auto& [name, ignored] : speaker_numbers) {
    if (listed == speakers_in_an_error) break;
    message.append(listed == 0 ? ", or a name such as " : ", ").append(base::printable(name));
    ++listed;
  }
  throw Error(ErrorCode::invalid_input, message);
}

VoiceConfig read_voice_config(const fs::path& onnx_file) {
  VoiceConfig config;
  config.file = settings_beside(onnx_file);
  const hub::JsonSettings settings(config.file);
  config.sample_rate = settings.integer("audio.sample_rate", 8000, 96000);
  config.quality = settings.text("audio.quality");
  read_phonemes(settings, config);
  config.language = settings.text("language.code");
  if (config.language.empty()) config.language = config.espeak_voice;

  if (settings.find("num_speakers") != nullptr) {
    config.speakers = std::max(1, settings.integer("num_speakers", 0, most_speakers));
  }
  if (config.speakers > 1 && settings.find("default_speaker_id") != nullptr)
    config.default_speaker = settings.integer("default_speaker_id", 0, config.speakers - 1);
  for (const auto& [name, number] : settings.table("speaker_id_map")) {
    config.speaker_numbers[name] =
        settings.integer("a speaker's number", &number, 0, config.speakers - 1);
  }

  config.noise_scale =
      settings.number("inference.noise_scale", 0, SynthesisOptions::most_noise, config.noise_scale);
  config.duration_noise_scale = settings.number(
      "inference.noise_w", 0, SynthesisOptions::most_noise, config.duration_noise_scale);
  config.length_scale = settings.number("inference.length_scale", 0.1F, 10, config.length_scale);
  return config;
}

}  // namespace troupe::speech
