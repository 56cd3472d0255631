#pragma once

#include <filesystem>
#include <memory>

#include "speech/backends.hpp"
#include "speech/text/espeak/espeak.hpp"
#include "troupe/staged_model.hpp"

namespace troupe::speech {

/// Loads the voice in `onnx_file` onto `device`. Its segments are `SentenceTask`s, and its outputs
/// `Stretch`es. Throws an `Error` for a faulty file.
std::shared_ptr<StagedModel> load_voice(const std::filesystem::path& onnx_file,
                                        const Device& device, std::shared_ptr<Espeak> espeak);

/// What that would take of the process's memory.
std::size_t voice_memory_bytes(const std::filesystem::path& onnx_file, const Device& device);

/// Of the files that it would read, and of the eSpeak NG that would make its phonemes.
std::string voice_fingerprint(const std::filesystem::path& onnx_file, Espeak& espeak);

}  // namespace troupe::speech
