#pragma once

#include <memory>

#include "troupe/adapter.hpp"
#include "troupe/devices.hpp"
#include "troupe/models.hpp"

// This needs the library Troupe::whisper.
namespace troupe {

/// The kind of the child requests by which speakers are found and told apart.
inline constexpr const char* speaker_network_kind = "speaker-network";

struct SpeakerNetworkOptions {
  DeviceOptions device;
  DownloadObserver on_download;
  DeviceObserver on_devices;
};

/// The adapter for `speaker_network_kind`. Throws `Error` if the options name no usable device.
std::shared_ptr<Adapter> make_speaker_network_adapter(SpeakerNetworkOptions options = {});

}  // namespace troupe
