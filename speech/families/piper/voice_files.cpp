#include "speech/families/piper/voice_files.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <set>

#include "hub/files/model_file.hpp"
#include "hub/snapshot.hpp"

namespace troupe::speech {
namespace {

namespace fs = std::filesystem;

constexpr const char* repository = "rhasspy/piper-voices";
constexpr std::size_t longest_name = 96;
constexpr std::array<std::string_view, 4> qualities{"x_low", "low", "medium", "high"};

/// Bytes beyond ASCII count as letters, as in pt_PT-tugão-medium.
bool is_name_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
         c == '-' || static_cast<unsigned char>(c) >= 0x80;
}

/// Where the repository keeps a voice's .onnx file; nothing for a name of another form.
std::optional<std::string> place_of(const std::string& name) {
  if (name.size() > longest_name || !std::ranges::all_of(name, is_name_character)) return {};
  const std::size_t region = name.find('_');
  const std::size_t first = name.find('-');
  const std::size_t last = name.rfind('-');
  if (first == std::string::npos || region == 0 || region > first || last <= first + 1) return {};
  const std::string quality = name.substr(last + 1);
  if (std::ranges::find(qualities, quality) == qualities.end()) return {};
  return name.substr(0, region) + "/" + name.substr(0, first) + "/" +
         name.substr(first + 1, last - first - 1) + "/" + quality + "/" + name + ".onnx";
}

std::vector<fs::path> onnx_files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    // macOS leaves a hidden twin beside each file that it copies to another kind of disk.
    const bool hidden = entry->path().filename().string().starts_with('.');
    if (!hidden && entry->path().extension() == ".onnx") files.push_back(entry->path());
  }
  return files;
}

fs::path voice_at(const fs::path& path) {
  std::error_code not_a_folder;
  if (!fs::is_directory(path, not_a_folder)) {
    return path.string().ends_with(".onnx.json") ? fs::path(path).replace_extension() : path;
  }
  const std::vector<fs::path> files = onnx_files_in(path);
  if (files.empty()) throw hub::file_error(path, "it holds no .onnx file");
  if (files.size() > 1) throw hub::file_error(path, "it holds several .onnx files; name one");
  return files.front();
}

/// With no `check`, nothing is downloaded.
fs::path find_voice(const std::string& voice, const SettingsCheck& check,
                    const DownloadObserver& observer) {
  if (hub::file_exists(voice)) return voice_at(voice);
  const std::optional<std::string> place = place_of(voice);
  if (!place) {
    if (voice.ends_with(".onnx") || voice.find('/') != std::string::npos) {
      throw hub::file_error(voice, "no such file or folder");
    }
    throw Error(ErrorCode::model_unavailable, "unknown voice \"" + voice +
                                                  "\"; give an .onnx file, or a name from " +
                                                  repository + " such as " + default_voice);
  }
  const std::string settings_file = *place + ".json";
  const auto fetch_both = [&](hub::Snapshot& snapshot) -> std::optional<std::string> {
    if (!snapshot.fetch(settings_file)) return settings_file;
    if (check && !snapshot.is_cached(*place)) check(read_voice_config(snapshot.folder() / *place));
    return snapshot.fetch(*place) ? std::nullopt : place;
  };
  const hub::FileList list{settings_file, fetch_both,
                           std::string(repository) + " has no voice " + voice, true};
  hub::HubSettings settings = hub::hub_settings_from_environment();
  settings.offline = settings.offline || !check;
  return hub::fetch_snapshot(repository, list, std::move(settings), observer) / *place;
}

/// By their names, or by their numbers if they have none.
std::vector<std::string> speakers_of(const VoiceConfig& config) {
  if (config.speakers == 1) return {};
  std::vector<std::string> names(config.speakers);
  for (int number = 0; number < config.speakers; ++number) names[number] = std::to_string(number);
  for (const auto& [name, number] : config.speaker_numbers) names[number] = name;
  return names;
}

fs::path fetch_piper_voice(const std::string& voice, const DownloadObserver& observer) {
  return find_voice(voice, [](const VoiceConfig&) {}, observer);
}

VoiceFacts facts_of_piper_voice(const std::string& voice) {
  const std::string source = hub::file_exists(voice) ? "" : repository;
  try {
    const VoiceConfig config = read_voice_config(find_voice(voice, {}, {}));
    return {config.language, speakers_of(config), source, true};
  } catch (const Error&) {
    return {place_of(voice) ? voice.substr(0, voice.find('-')) : "", {}, source};
  }
}

/// The default voice, and each that the cache has a file of.
std::vector<NamedModel> named_piper_voices() {
  const hub::RepositoryCache cache(hub::hub_settings_from_environment().cache, repository);
  const std::vector<fs::path> snapshots = cache.snapshots();
  std::set<std::string> names{default_voice};
  for (const fs::path& snapshot : snapshots) {
    std::error_code error;
    for (fs::recursive_directory_iterator entry(snapshot, error);
         !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
      names.insert(entry->path().stem().stem());
    }
  }
  std::vector<NamedModel> voices;
  for (const std::string& name : names) {
    const std::optional<std::string> place = place_of(name);
    if (!place) continue;
    const auto has_both = [&file = *place](const fs::path& snapshot) {
      return hub::file_exists(snapshot / file) && hub::file_exists(snapshot / (file + ".json"));
    };
    voices.push_back({.kind = NamedModel::Kind::voice,
                      .names = {name},
                      .languages = {name.substr(0, name.find('-'))},
                      .parts = {{repository, fs::path(*place).remove_filename()}},
                      .is_ready = std::ranges::any_of(snapshots, has_both)});
  }
  return voices;
}

bool names_piper_voice(const std::string& name) {
  std::error_code not_a_folder;
  if (!fs::is_directory(name, not_a_folder)) {
    return name.ends_with(".onnx") || name.ends_with(".onnx.json") || place_of(name).has_value();
  }
  return std::ranges::any_of(onnx_files_in(name),
                             [](fs::path file) { return hub::file_exists(file += ".json"); });
}

}  // namespace

fs::path fetch_piper_voice_if(const SettingsCheck& check, const std::string& voice,
                              const DownloadObserver& observer) {
  return find_voice(voice, check, observer);
}

VoiceSource piper_voices() {
  return {.names_voice = names_piper_voice,
          .fetch = fetch_piper_voice,
          .facts = facts_of_piper_voice,
          .named = named_piper_voices,
          .unlisted = "any voice in huggingface.co/rhasspy/piper-voices, such as en_GB-cori-high"};
}

}  // namespace troupe::speech
