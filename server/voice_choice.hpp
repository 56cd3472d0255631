#pragma once

#include "server/handler.hpp"

namespace troupe::server {

struct VoiceChoice {
  const AllowedModel& voice;
  std::string speaker;
  OwnVoices::Recording recording;  ///< For one of the caller's own.
};

/// Among the caller's own voices, and then as `Catalogue::find_voice` does.
VoiceChoice choose_voice(const Service& service, const Caller& caller, const std::string& wanted,
                         const std::string& model);

}  // namespace troupe::server
