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
  /// As for `fetch_vad_model`, or `no_model` for live turns that go by loudness. The default is
  /// loaded for the first stream that needs it. If that fails, turns go by loudness, and
  /// `on_download` gets a notice.
  std::string vad_model = default_vad_model;
};

/// The adapter for `transcription_kind`, with Whisper, Parakeet or a lock-step model, for a
/// `Transcription` or a `LiveTranscription`. Throws `Error` if the options name no usable device
/// or speech detector.
std::shared_ptr<Adapter> make_whisper_adapter(WhisperOptions options = {});

}  // namespace troupe
