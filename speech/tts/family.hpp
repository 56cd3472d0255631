#pragma once

#include <algorithm>
#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "speech/backends.hpp"
#include "speech/tts/voice_source.hpp"
#include "text/espeak/espeak.hpp"
#include "troupe/staged_model.hpp"
#include "troupe/synthesis.hpp"

namespace troupe::speech {

/// A row of the table of families that speak: all that the adapter needs to know of one. Its
/// functions throw an `Error` that names the file at fault.
struct TtsFamily {
  /// The other functions take the path that its `fetch` returns.
  VoiceSource source;
  /// Opens and checks every file that `load` reads. Those files make the voice's fingerprint.
  /// Returns the voice of eSpeak NG that makes its phonemes, or nothing.
  std::string (*open_files)(const std::filesystem::path&) = nullptr;
  /// What it would take of the process's memory.
  std::size_t (*memory_bytes)(const std::filesystem::path&, const Device&) = nullptr;
  /// The model's segments are `SentenceTask`s, and its outputs `Stretch`es.
  std::shared_ptr<StagedModel> (*load)(const std::filesystem::path&, const Device&,
                                       std::shared_ptr<text::Espeak>) = nullptr;
  /// If voices share a network: the bytes that make one voice, which each `SentenceTask` carries.
  /// `voice` is what the request named, and only that may be a path. It is called once for a
  /// request, where the request was submitted, on a thread that may wait for a download.
  std::string (*read_voice)(const std::string& voice, const SynthesisOptions&,
                            const DownloadObserver&) = nullptr;
  /// If it can clone a voice: the same for a request that brings a recording.
  std::string (*clone_voice)(std::span<const float> recording, const SynthesisOptions&) = nullptr;
};

/// The first also takes a name that none of them claims, and so says what is wrong with it.
using TtsFamilies = std::span<const TtsFamily>;

inline const TtsFamily& family_of_voice(TtsFamilies families, const std::string& voice) {
  const auto named = std::ranges::find_if(
      families, [&](const TtsFamily& family) { return family.source.names_voice(voice); });
  return named != families.end() ? *named : families.front();
}

}  // namespace troupe::speech
