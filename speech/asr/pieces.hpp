#pragma once

#include <memory>
#include <optional>

#include "audio/cutter.hpp"
#include "speech/asr/words.hpp"
#include "text/chinese_script.hpp"
#include "troupe/transcription.hpp"

// What goes between a transcription's request and its session.
namespace troupe::speech {

/// The most warnings about speech that gave no text, for one recording or live turn.
inline constexpr std::size_t most_warnings = 20;

/// The payload of a segment.
struct PieceTask {
  audio::Piece piece;
  TranscriptionOptions options;  ///< The language is a code, or empty for detection.
  bool is_draft = false;         ///< A draft's doubtful text is left out, and not tried again.
  std::vector<std::string> neighbours;  ///< The languages spoken around it, as far as is known.
  /// Sound in one of these needs no text, since another model has given it. It only saves time.
  std::vector<std::string> languages_to_skip;
  std::string earlier_language;  ///< Of an earlier piece. Only the default model's route uses it.
};

/// About sound that seemed to be speech, and gave no text or doubtful text.
struct SoundWarning {
  double start = 0;
  double end = 0;
  std::string message;
};

/// The text of a piece, or of a part of one that had to be split.
struct PieceText {
  double start = 0;
  double end = 0;
  bool overlaps_next = false;
  std::string language;            ///< The words that filled a gap may be in another.
  std::vector<DecodedWord> words;  ///< Empty if the piece holds no speech.
  float temperature = 0;
  float avg_logprob = 0;
  float compression_ratio = 0;
  float no_speech_prob = 0;
  bool translated = false;  ///< As the caller asked, or as the model's own settings say.
  /// Its sound, if its language is in doubt, so that it can be decoded again.
  std::optional<audio::Piece> doubtful_sound;
  std::vector<SoundWarning> warnings;
  std::string model;  ///< Empty for the one that its request names.

  std::string joined() const {
    std::string text;
    for (const DecodedWord& decoded : words) text += decoded.word.text;
    return text;
  }

  /// Puts its Chinese words into one script. Its tokens stay as the model chose them.
  void write_chinese(text::ChineseWriter& writer, ChineseScript asked) {
    std::vector<std::string*> texts;
    for (DecodedWord& decoded : words) {
      if (decoded.language == "zh" || decoded.language == "yue")
        texts.push_back(&decoded.word.text);
    }
    if (!texts.empty() && !translated) writer.rewrite(texts, asked);
  }
};

/// A segment's only output. It comes whole, since another machine might split the piece otherwise.
using PieceTexts = std::vector<PieceText>;

}  // namespace troupe::speech
