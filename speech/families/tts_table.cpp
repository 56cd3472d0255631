#include "speech/families/tts_table.hpp"

#include <array>

#include "speech/families/kokoro/family.hpp"
#include "speech/families/piper/family.hpp"
#include "speech/families/pocket/family.hpp"
#include "speech/tts/adapter.hpp"

namespace troupe {

namespace {

speech::TtsFamilies tts_families() {
  static const std::array table{speech::piper_family(), speech::kokoro_family(),
                                speech::pocket_family()};
  return table;
}

}  // namespace

std::shared_ptr<Adapter> make_piper_adapter(PiperOptions options) {
  return speech::make_tts_adapter(tts_families(), std::move(options));
}

std::filesystem::path speech::fetch_voice_to_speak(const std::string& voice,
                                                   const DownloadObserver& observer) {
  return family_of_voice(tts_families(), voice).source.fetch(voice, observer);
}

}  // namespace troupe
