#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "troupe/adapter.hpp"
#include "troupe/devices.hpp"
#include "troupe/models.hpp"

// This needs the library Troupe::whisper.
namespace troupe {

/// The kind of the child requests by which speakers are found and told apart.
inline constexpr const char* speaker_network_kind = "speaker-network";
/// The network that tells voices apart. The path of a CAM++ checkpoint may stand in its place.
inline constexpr const char* default_speaker_model = "campplus";

struct SpeakerNetworkOptions {
  DeviceOptions device;
  DownloadObserver on_download;
  DeviceObserver on_devices;
};

/// The adapter for `speaker_network_kind`. Throws `Error` if the options name no usable device.
std::shared_ptr<Adapter> make_speaker_network_adapter(SpeakerNetworkOptions options = {});

/// The files of the network that finds speakers and of `speaker_model`, which are downloaded if
/// need be. Throws `Error`.
std::vector<std::filesystem::path> fetch_speaker_networks(const std::string& speaker_model,
                                                          const DownloadObserver& observer = {});

}  // namespace troupe
