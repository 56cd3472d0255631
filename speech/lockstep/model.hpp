#pragma once

#include <filesystem>
#include <memory>

#include "speech/backends.hpp"
#include "speech/files/weight_files.hpp"
#include "troupe/staged_model.hpp"

namespace troupe::speech {

/// Its segments are a file's `PieceTask`s or a live turn's `StreamTask`s. `cache_bytes` is as in
/// `WhisperOptions`. Throws an `Error` for a faulty file, and for a model that cannot fit.
std::shared_ptr<StagedModel> load_lockstep(const std::filesystem::path& folder,
                                           const Device& device, std::size_t cache_bytes);

/// What that would take of the process's memory.
std::size_t lockstep_memory_bytes(const std::filesystem::path& folder, const Device& device,
                                  std::size_t cache_bytes);

/// Of the files that it would read.
std::string lockstep_fingerprint(const std::filesystem::path& folder);

}  // namespace troupe::speech
