#pragma once

#include <optional>

#include "speech/asr/pieces.hpp"

namespace troupe::speech {

/// Decides which words of a live turn are sent: those on which two drafts in a row agree. The text
/// that is sent thus only grows, although each hearing of the sound may differ from the last.
class LocalAgreement {
 public:
  /// Takes a draft of the open piece. Returns the new words on which it agrees with the last draft.
  std::vector<Word> hear_draft(PieceText draft);
  /// Takes a whole piece's text. Returns its new words, except those that the next piece will hear
  /// too.
  std::vector<Word> hear_piece(PieceText text);

 private:
  /// Those of `earlier_` and `text` together.
  std::vector<Word> words_with(PieceText& text) const;
  std::vector<Word> unsaid(std::vector<Word> words) const;
  void forget_before(double time);

  std::optional<PieceText> earlier_;  // The last piece, if the open one overlaps it.
  std::vector<Word> said_;            // From the start of that, or else of the open one.
  std::vector<Word> proposed_;        // What the last draft had after those.
};

}  // namespace troupe::speech
