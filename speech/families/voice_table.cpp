#include "speech/families/voice_table.hpp"

#include <algorithm>
#include <array>

#include "speech/families/kokoro/voices.hpp"
#include "speech/families/named_models.hpp"
#include "speech/families/piper/voice_files.hpp"
#include "speech/families/pocket/voice_names.hpp"

namespace troupe {

std::span<const speech::VoiceSource> speech::voice_sources() {
  static const std::array table{piper_voices(), kokoro_voices(), pocket_voices()};
  return table;
}

const speech::VoiceSource& speech::source_of_voice(const std::string& voice) {
  const auto sources = voice_sources();
  const auto named = std::ranges::find_if(
      sources, [&](const VoiceSource& source) { return source.names_voice(voice); });
  return named != sources.end() ? *named : sources.front();
}

std::vector<speech::NamedModel> speech::named_voices() {
  std::vector<NamedModel> voices;
  for (const VoiceSource& source : voice_sources())
    std::ranges::move(source.named(), std::back_inserter(voices));
  return voices;
}

bool names_voice(const std::string& name) {
  return speech::source_of_voice(name).names_voice(name);
}

std::filesystem::path fetch_voice(const std::string& voice, const DownloadObserver& observer) {
  return speech::source_of_voice(voice).fetch(voice, observer);
}

std::vector<std::string> cached_voices() {
  std::vector<std::string> names;
  for (const speech::NamedModel& voice : speech::named_voices()) {
    if (voice.kind == speech::NamedModel::Kind::voice && voice.is_ready)
      names.push_back(voice.names.front());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace troupe
