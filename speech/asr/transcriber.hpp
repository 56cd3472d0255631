#pragma once

#include <functional>
#include <memory>

#include "text/chinese_script.hpp"
#include "troupe/adapter.hpp"
#include "troupe/transcription.hpp"

namespace troupe::speech {

/// What cutting and joining need to know of the model that hears the pieces.
struct Hearer {
  std::string name;  ///< As its segments give it.
  /// As in `AsrFamily`. May be empty, and may read the model's files.
  std::function<bool()> wants_long_pieces;
};

/// Cuts one recording into `PieceTask`s, and joins their `PieceText`s into `Transcript` parts.
/// Throws an `Error` if the options are wrong. The channels of one recording share `chinese`.
std::unique_ptr<Segmenter> make_transcriber(
    Transcription transcription, Hearer model,
    std::shared_ptr<text::ChineseWriter> chinese = std::make_shared<text::ChineseWriter>());

}  // namespace troupe::speech
