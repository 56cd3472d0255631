#pragma once

#include <cstddef>
#include <memory>

#include "troupe/adapter.hpp"
#include "troupe/devices.hpp"
#include "troupe/models.hpp"

namespace troupe {

/// What the encoder sees of the silence that fills a piece up to Whisper's 30 seconds.
enum class Padding {
  automatic,  ///< Thin for the sizes measured to lose no accuracy by it, otherwise full.
  thin,       ///< A sample of it, weighted to stand for the whole.
  full,
};

struct WhisperOptions {
  DeviceOptions device;
  Padding padding = Padding::automatic;
  /// Attention cache for each model. 0 chooses by the model's size and the device's memory.
  std::size_t cache_bytes = 0;
  DownloadObserver on_download;
  DeviceObserver on_devices;
};

/// The adapter for `transcription_kind`, with Whisper, Parakeet or a lock-step model, for a
/// `Transcription` or a `LiveTranscription`. Throws `Error` if the options name no usable device.
std::shared_ptr<Adapter> make_whisper_adapter(WhisperOptions options = {});

}  // namespace troupe
