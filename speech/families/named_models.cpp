#include "speech/families/named_models.hpp"

#include <algorithm>
#include <iterator>

#include "speech/families/voice_table.hpp"

namespace troupe::speech {

std::vector<NamedModel> named_models() {
  std::vector<NamedModel> all = named_transcribers();
  std::ranges::move(named_voices(), std::back_inserter(all));
  std::ranges::move(named_speaker_networks(), std::back_inserter(all));
  all.push_back(named_vad_model());
  return all;
}

std::vector<std::string> unlisted_names() {
  std::vector<std::string> notes{"a fine-tune of a speech model, by its hub name: OWNER/NAME"};
  for (const VoiceSource& source : voice_sources()) {
    if (source.unlisted != nullptr) notes.emplace_back(source.unlisted);
  }
  return notes;
}

}  // namespace troupe::speech
