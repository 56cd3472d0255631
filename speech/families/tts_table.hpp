#pragma once

#include <filesystem>
#include <string>

#include "troupe/models.hpp"

namespace troupe::speech {

/// As `fetch_voice`, but it refuses before the download a voice that this machine could not speak.
std::filesystem::path fetch_voice_to_speak(const std::string& voice,
                                           const DownloadObserver& observer);

}  // namespace troupe::speech
