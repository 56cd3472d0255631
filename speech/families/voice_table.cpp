#include "speech/families/voice_table.hpp"

#include <algorithm>
#include <array>

#include "speech/families/kokoro/voices.hpp"
#include "speech/families/piper/voice_files.hpp"
#include "speech/families/pocket/voice_names.hpp"

namespace troupe {
namespace {

const auto& sources() {
  static const std::array table{speech::piper_voices(), speech::kokoro_voices(),
                                speech::pocket_voices()};
  return table;
}

}  // namespace

const speech::VoiceSource& speech::source_of_voice(const std::string& voice) {
  const auto* named = std::ranges::find_if(
      sources(), [&](const VoiceSource& source) { return source.names_voice(voice); });
  return named != sources().end() ? *named : sources().front();
}

bool names_voice(const std::string& name) {
  return speech::source_of_voice(name).names_voice(name);
}

std::filesystem::path fetch_voice(const std::string& voice, const DownloadObserver& observer) {
  return speech::source_of_voice(voice).fetch(voice, observer);
}

std::vector<std::string> cached_voices() {
  std::vector<std::string> names;
  for (const speech::VoiceSource& source : sources())
    std::ranges::move(source.cached(), std::back_inserter(names));
  std::ranges::sort(names);
  names.erase(std::ranges::unique(names).begin(), names.end());
  return names;
}

}  // namespace troupe
