#include "server/voice_choice.hpp"

namespace troupe::server {

VoiceChoice choose_voice(const Service& service, const Caller& caller, const std::string& wanted,
                         const std::string& model) {
  if (OwnVoices::Recording recording = service.own_voices.find(caller.owner, wanted))
    return {service.catalogue.find_cloner(model), "", std::move(recording)};
  const auto [voice, speaker] = service.catalogue.find_voice(wanted, model);
  return {voice, speaker};
}

}  // namespace troupe::server
