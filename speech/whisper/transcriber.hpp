#pragma once

#include <memory>

#include "troupe/adapter.hpp"
#include "troupe/transcription.hpp"

namespace troupe::speech {

/// Cuts one recording into `PieceTask`s, and joins their `PieceText`s into `Transcript` parts.
/// Throws an `Error` if the options are wrong.
std::unique_ptr<Segmenter> make_transcriber(Transcription transcription);

}  // namespace troupe::speech
