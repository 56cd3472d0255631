#pragma once

#include <memory>

#include "audio/cutter.hpp"
#include "speech/whisper/words.hpp"
#include "troupe/transcription.hpp"

// What goes between a transcription's request and its session.
namespace troupe::speech {

/// The payload of a segment.
struct PieceTask {
  audio::Piece piece;
  TranscriptionOptions options;  ///< The language is a code, or empty for detection.
  bool is_draft = false;         ///< Then a doubtful text is left out, and not tried again.
};

/// The text of a piece, or of a part of one that had to be split.
struct PieceText {
  double start = 0;
  double end = 0;
  bool overlaps_next = false;
  std::string language;
  std::vector<DecodedWord> words;  ///< Empty if the piece holds no speech.
  float temperature = 0;
  float avg_logprob = 0;
  float compression_ratio = 0;
  float no_speech_prob = 0;
  bool translated = false;  ///< As the caller asked, or as the model's own settings say.

  std::string joined() const {
    std::string text;
    for (const DecodedWord& decoded : words) text += decoded.word.text;
    return text;
  }
};

/// A segment's only output. It comes whole, since another machine might split the piece otherwise.
using PieceTexts = std::vector<PieceText>;

}  // namespace troupe::speech
