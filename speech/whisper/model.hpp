#pragma once

#include <filesystem>
#include <memory>

#include "speech/backends.hpp"
#include "troupe/whisper.hpp"

namespace troupe::speech {

/// Loads the model in `folder` onto `device`. Its segments are `PieceTask`s. Throws an `Error` for
/// a faulty file, and, before it reads any weights, for a model that cannot fit.
std::shared_ptr<StagedModel> load_whisper(const std::filesystem::path& folder, const Device& device,
                                          const WhisperOptions& options);

/// What that would take of the process's memory.
std::size_t whisper_memory_bytes(const std::filesystem::path& folder, const Device& device,
                                 const WhisperOptions& options);

/// Of the files that it would read.
std::string whisper_fingerprint(const std::filesystem::path& folder);

}  // namespace troupe::speech
