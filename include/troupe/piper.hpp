#pragma once

#include <memory>

#include "troupe/adapter.hpp"
#include "troupe/devices.hpp"
#include "troupe/lexicon.hpp"
#include "troupe/models.hpp"

// This needs the library Troupe::piper.
namespace troupe {

struct PiperOptions {
  DeviceOptions device;  ///< The precision does not apply: on a CPU a voice is always float32.
  DownloadObserver on_download;
  DeviceObserver on_devices;
  Lexicon lexicon;  ///< For every request.
};

/// The adapter for `synthesis_kind`. Throws `Error` if the options name no usable device.
std::shared_ptr<Adapter> make_piper_adapter(PiperOptions options = {});

}  // namespace troupe
