#include "speech/families/pocket/voice_names.hpp"

#include <algorithm>
#include <array>

#include "base/ascii.hpp"
#include "speech/families/pocket/model_files.hpp"
#include "speech/families/pocket/published.hpp"
#include "troupe/error.hpp"

namespace troupe::speech {
namespace {

bool is_published_voice(const std::string& name) {
  return std::ranges::count(published_pocket_voices(), name) > 0;
}

/// A recording with another ending needs a model's name before it.
bool has_ending_of_sound(const std::filesystem::path& path) {
  constexpr std::array<std::string_view, 24> endings{
      ".3gp",  ".aac", ".aif", ".aifc", ".aiff", ".amr",  ".au",  ".caf",
      ".flac", ".m4a", ".m4b", ".mka",  ".mkv",  ".mov",  ".mp2", ".mp3",
      ".mp4",  ".oga", ".ogg", ".opus", ".wav",  ".webm", ".wma", ".wv"};
  return std::ranges::count(endings, base::lower_case(path.extension().native())) > 0;
}

/// Of the model's name at the start, or 0 if there is none. A path may have colons of its own.
std::size_t length_of_model(const std::string& whole) {
  for (std::size_t end = whole.find(':'); end != std::string::npos;
       end = whole.find(':', end + 1)) {
    if (PocketFiles::names_model(whole.substr(0, end))) return end;
  }
  return PocketFiles::names_model(whole) ? whole.size() : 0;
}

bool names_pocket_voice(const std::string& name) {
  return length_of_model(name) > 0 || is_published_voice(name) || has_ending_of_sound(name);
}

/// A mistyped recording is refused here, before the model is downloaded or loaded. The file is not
/// opened yet, since it may be a pipe.
PocketVoiceName with_recording_found(const std::string& voice) {
  PocketVoiceName name(voice);
  if (name.recording.empty()) return name;
  std::error_code error;
  if (std::filesystem::is_directory(name.recording, error))
    error = std::make_error_code(std::errc::is_a_directory);
  if (error)
    throw Error(ErrorCode::invalid_input,
                name.recording + ": cannot be opened: " + error.message());
  return name;
}

std::filesystem::path fetch_pocket_voice(const std::string& voice,
                                         const DownloadObserver& observer) {
  const PocketVoiceName name = with_recording_found(voice);
  const PocketFiles files(name.model);
  if (!name.stored.empty()) files.fetch_voice(name.stored, observer);
  const std::filesystem::path path = files.fetch(observer);
  if (name.stored.empty() && name.recording.empty() && !files.voices().empty())
    files.fetch_voice(files.voices().front(), observer);
  return path;
}

VoiceFacts facts_of_pocket_voice(const std::string& voice) try {
  const PocketFiles files(PocketVoiceName(voice).model);
  return {files.language(), files.voices(), files.repository(), true};
} catch (const Error&) {
  return {};
}

std::string id_of_pocket_voice(const std::string& voice) {
  const PocketVoiceName name(voice);
  if (!name.recording.empty()) return std::filesystem::path(name.recording).stem();
  if (!voice.starts_with(name.model)) return voice;
  return std::filesystem::path(name.model).stem().string() + voice.substr(name.model.size());
}

/// A model's folder also holds its stored voices.
std::vector<NamedModel> named_pocket_voices() {
  std::vector<NamedModel> all;
  for (const PublishedPocket& model : published_pockets()) {
    const PocketFiles files{std::string(model.name)};
    const std::string folder = "languages/" + std::string(model.folder) + "/";
    all.push_back({.kind = NamedModel::Kind::voice,
                   .names = {std::string(model.name)},
                   .languages = {files.language()},
                   .parts = {{std::string(gated_pocket_repository), folder},
                             {std::string(open_pocket_repository), folder}},
                   .is_ready = files.is_cached(files.voices().front())});
  }
  return all;
}

}  // namespace

PocketVoiceName::PocketVoiceName(const std::string& whole) {
  const std::size_t length = length_of_model(whole);
  model = length > 0 ? whole.substr(0, length) : std::string(published_pockets().front().name);
  const std::string voice = length > 0 ? whole.substr(std::min(length + 1, whole.size())) : whole;
  (voice.find_first_of("./") == std::string::npos ? stored : recording) = voice;
}

VoiceSource pocket_voices() {
  return {.names_voice = names_pocket_voice,
          .fetch = fetch_pocket_voice,
          .facts = facts_of_pocket_voice,
          .named = named_pocket_voices,
          .network_of = [](const std::string& voice) { return with_recording_found(voice).model; },
          .names_speaker = is_published_voice,
          .id_of = id_of_pocket_voice,
          .can_clone = true};
}

}  // namespace troupe::speech
