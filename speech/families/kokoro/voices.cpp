#include "speech/families/kokoro/voices.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <ranges>

#include "base/ascii.hpp"
#include "base/json.hpp"
#include "base/printable.hpp"
#include "hub/files/model_file.hpp"
#include "hub/snapshot.hpp"

namespace troupe::speech {
namespace {

namespace fs = std::filesystem;

constexpr const char* kokoro_name = "kokoro";
constexpr const char* kokoro_repository = "onnx-community/Kokoro-82M-v1.0-ONNX";
constexpr const char* default_speaker = "af_heart";
constexpr std::size_t most_parts = 8;
constexpr std::size_t voice_bytes = KokoroVoice::styles * KokoroVoice::style_values * sizeof(float);

constexpr std::array<KokoroLanguage, 7> languages{{{'a', "en_US", "en-us"},
                                                   {'b', "en_GB", "en"},
                                                   {'e', "es", "es"},
                                                   {'f', "fr_FR", "fr"},
                                                   {'h', "hi", "hi"},
                                                   {'i', "it", "it"},
                                                   {'p', "pt_BR", "pt-br"}}};

/// Those in the languages above.
constexpr std::array published{
    "af_alloy",  "af_aoede",    "af_bella",   "af_heart",  "af_jessica", "af_kore",   "af_nicole",
    "af_nova",   "af_river",    "af_sarah",   "af_sky",    "am_adam",    "am_echo",   "am_eric",
    "am_fenrir", "am_liam",     "am_michael", "am_onyx",   "am_puck",    "am_santa",  "bf_alice",
    "bf_emma",   "bf_isabella", "bf_lily",    "bm_daniel", "bm_fable",   "bm_george", "bm_lewis",
    "ef_dora",   "em_alex",     "em_santa",   "ff_siwis",  "hf_alpha",   "hf_beta",   "hm_omega",
    "hm_psi",    "if_sara",     "im_nicola",  "pf_dora",   "pm_alex",    "pm_santa"};

struct Part {
  std::string name;
  float weight = 1;

  bool is_file() const { return name.ends_with(".bin"); }
};

const KokoroLanguage* language_with(char letter) {
  const auto* found = std::ranges::find(languages, letter, &KokoroLanguage::letter);
  return found == languages.end() ? nullptr : found;
}

/// A language's letter, f or m, an underscore and a word.
bool has_form_of_name(std::string_view name) {
  return name.size() > 3 && std::string_view("abefhijpz").find(name[0]) != std::string::npos &&
         (name[1] == 'f' || name[1] == 'm') && name[2] == '_' &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string::npos;
}

bool is_published(const Part& part) { return std::ranges::count(published, part.name) > 0; }

/// A weight that is no number is 0.
std::vector<Part> parts_of(const std::string& voice) {
  if (voice.ends_with(".bin") && hub::file_exists(voice)) return {{voice}};
  std::vector<Part> parts;
  for (const auto piece : std::views::split(voice, '+')) {
    const std::string_view text = base::trimmed(std::string_view(piece.begin(), piece.end()));
    const std::size_t open = text.ends_with(')') ? text.rfind('(') : std::string::npos;
    Part& part = parts.emplace_back(Part{std::string(text.substr(0, open))});
    if (open == std::string::npos) continue;
    const auto [end, error] = std::from_chars(&text[open + 1], &text.back(), part.weight);
    if (end != &text.back() || error != std::errc()) part.weight = 0;
  }
  return parts;
}

/// A file whose name does not tell is American.
const KokoroLanguage& language_of(const Part& part) {
  const std::string name = fs::path(part.name).stem().string();
  if (const auto* language = language_with(has_form_of_name(name) ? name[0] : 'a'))
    return *language;
  throw Error(
      ErrorCode::model_unavailable,
      "the voice " + name + " takes Japanese or Mandarin phonemes that eSpeak NG cannot make");
}

hub::ModelFile open_voice(const fs::path& path) {
  hub::ModelFile file(path);
  // Some have two rows more, which no line is long enough to need.
  if (file.size() != voice_bytes && file.size() != voice_bytes / KokoroVoice::styles * 512) {
    throw hub::file_error(path, "a voice of Kokoro's has 510 rows of 256 float32, but this has " +
                                    std::to_string(file.size()) + " bytes");
  }
  return file;
}

std::vector<Part> checked_parts(const std::string& voice) {
  std::vector<Part> parts = parts_of(voice);
  if (parts.empty() || parts.size() > most_parts)
    throw Error(ErrorCode::invalid_input, "a blend may have 1 to 8 voices");
  language_of(parts.front());
  for (const Part& part : parts) {
    if (std::isnan(part.weight) || part.weight < 0.001F || part.weight > 1000)
      throw Error(ErrorCode::invalid_input, "a weight in a blend must be from 0.001 to 1000");
    if (part.is_file()) open_voice(part.name);
    if (part.is_file() || is_published(part)) continue;
    std::string names;
    for (const char* name : published) names.append(names.empty() ? "" : ", ").append(name);
    throw Error(ErrorCode::model_unavailable,
                "Kokoro has no voice \"" + base::printable(part.name) + "\"; it has " + names);
  }
  return parts;
}

bool is_network_folder(const fs::path& folder) {
  return hub::file_exists(folder / kokoro_weights_file) &&
         hub::file_exists(folder / kokoro_symbols_file) && hub::file_exists(folder / "voices");
}

bool names_network(const std::string& voice) {
  return voice == kokoro_name || (!voice.empty() && is_network_folder(voice));
}

std::string network_of(const std::string& voice) {
  if (names_network(voice)) return voice;
  const Part first = checked_parts(voice).front();
  const fs::path folder = fs::absolute(first.name).lexically_normal().parent_path();
  const bool has_own =
      first.is_file() && folder.filename() == "voices" && is_network_folder(folder.parent_path());
  return has_own ? folder.parent_path().string() : kokoro_name;
}

fs::path fetch_files(const std::vector<std::string>& files, const DownloadObserver& observer) {
  const auto fetch_all = [&](hub::Snapshot& snapshot) -> std::optional<std::string> {
    for (const std::string& file : files) {
      if (!snapshot.fetch(file)) return file;
    }
    return std::nullopt;
  };
  const hub::FileList list{files.front(), fetch_all,
                           std::string(kokoro_repository) + " has no " + files.front(), true};
  return hub::fetch_snapshot(kokoro_repository, list, hub::hub_settings_from_environment(),
                             observer);
}

/// A published voice is first looked for beside the file of `voice`, so a folder of them needs no
/// hub.
fs::path file_of(const Part& part, const std::string& voice, const DownloadObserver& observer) {
  if (part.is_file()) return part.name;
  const std::string name = part.name + ".bin";
  if (voice != kokoro_name && names_network(voice)) return fs::path(voice) / "voices" / name;
  const Part own = parts_of(voice).front();
  fs::path beside = fs::path(own.name).replace_filename(name);
  if (own.is_file() && hub::file_exists(beside)) return beside;
  return fetch_files({"voices/" + name}, observer) / "voices" / name;
}

std::vector<float> read_styles(const fs::path& path) {
  const hub::ModelFile file = open_voice(path);
  std::vector<float> styles(voice_bytes / sizeof(float));
  file.read(0, std::as_writable_bytes(std::span(styles)));
  // Those that are published stay below 3.
  if (!std::ranges::all_of(styles, [](float value) { return std::abs(value) < 100; }))
    throw hub::file_error(path, "it holds values that no voice of Kokoro's has");
  return styles;
}

/// The network's own name stands for the network alone, since that is what a node loads.
fs::path fetch_kokoro(const std::string& voice, const DownloadObserver& observer) {
  const std::string network = network_of(voice);
  if (voice != network) read_kokoro_voice(voice, {}, observer);
  if (network != kokoro_name) return fs::path(network) / kokoro_weights_file;
  return fetch_files({kokoro_symbols_file, kokoro_weights_file}, observer) / kokoro_weights_file;
}

bool names_kokoro_voice(const std::string& voice) {
  const std::vector<Part> parts = parts_of(voice);
  return names_network(voice) ||
         (!parts.empty() && (parts.front().is_file() ||
                             (has_form_of_name(parts.front().name) && !hub::file_exists(voice))));
}

bool names_published_voices(const std::string& speaker) {
  if (speaker.find(".bin") != std::string::npos) return false;
  const std::vector<Part> parts = parts_of(speaker);
  return !parts.empty() && std::ranges::all_of(parts, is_published);
}

std::string id_of_kokoro_voice(const std::string& voice) {
  if (names_network(voice))
    return voice == kokoro_name ? voice : fs::canonical(voice).filename().string();
  std::string id;
  for (const Part& part : parts_of(voice)) {
    id.append(id.empty() ? "" : "+").append(fs::path(part.name).stem());
    if (part.weight != 1) id.append("(").append(base::Json(part.weight).text()).append(")");
  }
  return id;
}

VoiceFacts facts_of_kokoro_voice(const std::string& voice) try {
  const Part first = names_network(voice) ? Part{default_speaker} : parts_of(voice).front();
  return {language_of(first).tag, {published.begin(), published.end()}, kokoro_repository, true};
} catch (const Error&) {
  return {};
}

std::vector<NamedModel> named_kokoro_voices() {
  const hub::RepositoryCache cache(hub::hub_settings_from_environment().cache, kokoro_repository);
  NamedModel network{
      .kind = NamedModel::Kind::voice_network,
      .names = {kokoro_name},
      .parts = {{kokoro_repository, kokoro_weights_file}, {kokoro_repository, kokoro_symbols_file}},
      .is_ready = cache.has(kokoro_weights_file) && cache.has(kokoro_symbols_file)};
  for (const KokoroLanguage& language : languages) network.languages.emplace_back(language.tag);
  std::vector<NamedModel> all{network};
  for (const std::string name : published) {
    const std::string file = "voices/" + name + ".bin";
    all.push_back({.kind = NamedModel::Kind::voice,
                   .names = {name},
                   .languages = {language_of({name}).tag},
                   .parts = {{kokoro_repository, file}},
                   .is_ready = network.is_ready && cache.has(file)});
  }
  return all;
}

}  // namespace

VoiceSource kokoro_voices() {
  return {names_kokoro_voice, fetch_kokoro,           facts_of_kokoro_voice, named_kokoro_voices,
          network_of,         names_published_voices, id_of_kokoro_voice};
}

std::string read_kokoro_voice(const std::string& voice, const SynthesisOptions& options,
                              const DownloadObserver& observer) {
  if (!options.speaker.empty() && !names_published_voices(options.speaker)) {
    throw Error(ErrorCode::invalid_input,
                "a speaker of Kokoro's is one of its published voices, or a blend of those");
  }
  if (options.duration_noise_scale.value_or(0) != 0)
    throw Error(ErrorCode::invalid_input, "Kokoro's rhythm has no noise to scale");
  const std::string own = names_network(voice) ? default_speaker : voice;
  const std::vector<Part> parts = checked_parts(options.speaker.empty() ? own : options.speaker);
  float total = 0;
  for (const Part& part : parts) total += part.weight;
  std::vector<float> blend(voice_bytes / sizeof(float));
  for (const Part& part : parts) {
    const std::vector<float> styles = read_styles(file_of(part, voice, observer));
    for (std::size_t i = 0; i < blend.size(); ++i) blend[i] += part.weight / total * styles[i];
  }
  return language_of(parts.front()).letter +
         std::string(reinterpret_cast<const char*>(blend.data()), voice_bytes);
}

KokoroVoice::KokoroVoice(std::string_view bytes)
    : language_(bytes.size() == 1 + voice_bytes ? language_with(bytes.front()) : nullptr) {
  if (language_ == nullptr) throw Error(ErrorCode::internal, "a sentence has no voice of Kokoro's");
  styles_ = bytes.substr(1);
}

std::vector<float> KokoroVoice::style_for(std::size_t phonemes) const {
  std::vector<float> style(style_values);
  const std::size_t row = std::clamp<std::size_t>(phonemes, 1, styles) - 1;
  std::memcpy(style.data(), &styles_[row * style_values * sizeof(float)],
              style_values * sizeof(float));
  return style;
}

}  // namespace troupe::speech
