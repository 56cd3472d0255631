#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "hub/files/model_file.hpp"
#include "hub/pinned_file.hpp"
#include "speech/backends.hpp"
#include "troupe/models.hpp"
#include "troupe/staged_model.hpp"

namespace troupe::speech {

/// All that the adapter needs to know of one of the speaker networks. Its functions throw an
/// `Error` that names the file at fault.
struct SpeakerFamily {
  /// The model's one file, which is downloaded if need be.
  std::filesystem::path (*fetch)(const std::string& model, const DownloadObserver&) = nullptr;
  /// What it would take of the process's memory.
  std::size_t (*memory_bytes)(const hub::ModelFile&, const Device&) = nullptr;
  std::shared_ptr<StagedModel> (*load)(const hub::ModelFile&, const Device&) = nullptr;
  /// What `fetch` downloads.
  hub::PinnedFile published;
};

struct SpeakerFamilies {
  SpeakerFamily segmentation;  ///< For `segmentation_model`.
  SpeakerFamily embedding;     ///< For any other name.
};

}  // namespace troupe::speech
