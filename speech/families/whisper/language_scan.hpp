#pragma once

#include "audio/cutter.hpp"
#include "models/whisper/decoder.hpp"
#include "speech/families/whisper/language_choice.hpp"

namespace troupe::speech {

/// Looks for a change of language within a piece. Whisper writes a piece in one language, and
/// translates or skips the rest. So the decoder is asked about one short excerpt after another.
class LanguageScan {
 public:
  /// `encoding` must outlive it.
  explicit LanguageScan(const whisper::Encoding& encoding);

  /// The excerpt to probe next.
  const whisper::Excerpt& excerpt() const { return excerpt_; }
  /// Takes the ranking for that excerpt. Returns whether there is another.
  bool hear(std::vector<LanguageCandidate> ranking, float no_speech_prob);

  /// After the last excerpt: the piece, cut where its `main` language gives way to another or comes
  /// back. That is one part if it never does.
  std::vector<audio::Piece> cut(const audio::Piece& piece, const std::string& main) const;

 private:
  /// Where the language may change, if it is between this excerpt and the one before.
  audio::Stretch edge_before(int excerpt) const;

  const whisper::Encoding& encoding_;
  whisper::Excerpt excerpt_;
  std::vector<std::vector<LanguageCandidate>> rankings_;
};

}  // namespace troupe::speech
