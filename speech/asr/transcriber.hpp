#pragma once

#include <memory>

#include "text/chinese_script.hpp"
#include "troupe/adapter.hpp"
#include "troupe/transcription.hpp"

namespace troupe::speech {

/// Cuts one recording into `PieceTask`s, and joins their `PieceText`s into `Transcript` parts.
/// `model` is the name that its segments get. Throws an `Error` if the options are wrong. The
/// channels of one recording share `chinese`.
std::unique_ptr<Segmenter> make_transcriber(
    Transcription transcription, std::string model,
    std::shared_ptr<text::ChineseWriter> chinese = std::make_shared<text::ChineseWriter>());

}  // namespace troupe::speech
