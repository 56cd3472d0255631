#pragma once

#include <optional>

#include "speech/asr/pieces.hpp"

namespace troupe::speech {

/// Decides which words of a live turn are sent: those that one draft is sure of, or that two in a
/// row agree on. The text that is sent only grows, although each hearing may differ from the last.
class LocalAgreement {
 public:
  /// Takes a draft of the open piece. Returns the new words that are settled.
  std::vector<DecodedWord> hear_draft(PieceText draft);
  /// Takes a whole piece's text. Returns its new words, except those that the next piece will hear
  /// too.
  std::vector<DecodedWord> hear_piece(PieceText text);

 private:
  /// Those of `earlier_` and `text` together.
  std::vector<DecodedWord> words_with(PieceText& text) const;
  std::vector<DecodedWord> unsaid(std::vector<DecodedWord> words) const;
  void forget_before(double time);

  std::optional<PieceText> earlier_;   // The last piece, if the open one overlaps it.
  std::vector<DecodedWord> said_;      // From the start of that, or else of the open one.
  std::vector<DecodedWord> proposed_;  // What the last draft had after those.
};

}  // namespace troupe::speech
