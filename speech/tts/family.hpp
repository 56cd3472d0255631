#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>

#include "speech/backends.hpp"
#include "text/espeak/espeak.hpp"
#include "troupe/models.hpp"
#include "troupe/staged_model.hpp"

namespace troupe::speech {

/// A row of the table of families that speak: all that the adapter needs to know of one. Its
/// functions throw an `Error` that names the file at fault.
struct TtsFamily {
  /// Whether a name or path is that of one of its voices.
  bool (*names_voice)(const std::string& voice) = nullptr;
  /// Downloads the voice if need be. The other functions take the path that this returns.
  std::filesystem::path (*fetch)(const std::string& voice, const DownloadObserver&) = nullptr;
  /// Opens and checks every file that `load` reads. Those files make the voice's fingerprint.
  /// Returns the voice of eSpeak NG that makes its phonemes, or nothing.
  std::string (*open_files)(const std::filesystem::path&) = nullptr;
  /// What it would take of the process's memory.
  std::size_t (*memory_bytes)(const std::filesystem::path&, const Device&) = nullptr;
  /// The model's segments are `SentenceTask`s, and its outputs `Stretch`es.
  std::shared_ptr<StagedModel> (*load)(const std::filesystem::path&, const Device&,
                                       std::shared_ptr<text::Espeak>) = nullptr;
};

/// The first also takes a name that none of them claims, and so says what is wrong with it.
using TtsFamilies = std::span<const TtsFamily>;

}  // namespace troupe::speech
