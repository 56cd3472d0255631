#pragma once

#include <filesystem>

#include "models/pocket/transformer.hpp"

namespace troupe::speech {

/// A voice's prompt may have this many positions, which is about 80 s of a recording.
inline constexpr int longest_voice_prompt = 1024;

/// Reads the backbone's KV cache as the makers' `export-voice` saves it. Throws an `Error` that
/// names the file.
pocket::Prompt read_stored_voice(const std::filesystem::path& file,
                                 const pocket::TransformerShape& shape);

}  // namespace troupe::speech
