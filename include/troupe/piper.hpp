#pragma once

#include <memory>

#include "troupe/adapter.hpp"
#include "troupe/devices.hpp"
#include "troupe/lexicon.hpp"
#include "troupe/models.hpp"

// This needs the library Troupe::piper.
namespace troupe {

struct PiperOptions {
  /// On a CPU, the precision applies only to Pocket TTS's backbone. All else is float32.
  DeviceOptions device;
  DownloadObserver on_download;
  DeviceObserver on_devices;
  Lexicon lexicon;  ///< For every request.
};

/// The adapter for `synthesis_kind`. Throws `Error` if the options name no usable device.
std::shared_ptr<Adapter> make_piper_adapter(PiperOptions options = {});

}  // namespace troupe
