#pragma once

#include <chrono>
#include <filesystem>
#include <string>

namespace troupe::hub {

/// The most that a timeout variable counts for. Some hosts set them to years.
inline constexpr std::chrono::seconds max_hub_timeout{300};

struct HubSettings {
  std::filesystem::path cache;
  std::string endpoint = "https://huggingface.co";  ///< With no slash at its end.
  std::string token;
  std::string ca_bundle;  ///< Empty for the system's certificates.
  bool offline = false;

  /// How long the hub may take to say what a file is.
  std::chrono::milliseconds answer_timeout = std::chrono::seconds(10);
  /// How long a download may take over its next kibibyte.
  std::chrono::milliseconds stall_timeout = std::chrono::seconds(30);
  /// How long to wait for another process's download that is not seen to grow.
  std::chrono::milliseconds lock_timeout = std::chrono::minutes(30);
  /// How long one request may wait in all when the hub tells it to. Its quotas last five minutes.
  std::chrono::milliseconds rate_limit_timeout = std::chrono::minutes(15);
  /// Failures in a row, with nothing gained, that end a request.
  int max_attempts = 3;
  /// The pause after the first such failure; it doubles with each further one.
  std::chrono::milliseconds retry_pause = std::chrono::seconds(1);
};

/// Follows the variables that Python's huggingface_hub follows. An empty one counts as unset.
HubSettings hub_settings_from_environment();

/// The same for ModelScope, or the mirror that MODELSCOPE_ENDPOINT names. It never gets the token.
HubSettings modelscope_settings_from_environment();

/// Our part of the folder that huggingface_hub sets aside for what is made from models. Empty if
/// there is no home folder.
std::filesystem::path assets_folder();

}  // namespace troupe::hub
