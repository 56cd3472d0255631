#pragma once

#include <deque>

#include "speech/whisper/pieces.hpp"

namespace troupe::speech {

/// Fewer words may be a greeting in another language, or invented.
inline constexpr std::size_t words_that_tell_a_language = 6;

/// Decides a recording's language. It holds the first texts back until they have enough words, and
/// has their pieces decoded again if one was heard in another language. Until then, each piece must
/// be heard before the next is cut.
class Opening {
 public:
  explicit Opening(std::string language) : language_(std::move(language)) {}

  /// Empty until it is decided.
  const std::string& language() const { return language_; }
  /// Whether it may yet have a piece to decode again.
  bool holds_pieces() const { return !pieces_.empty(); }

  /// The next piece to decode again, if any. It goes before any new one.
  std::optional<audio::Piece> take_repeat(bool input_ended);
  void note_new_piece(const audio::Piece& piece, bool is_last);
  /// Returns the texts that are final now.
  std::vector<PieceText> hear(PieceText text);
  std::vector<PieceText> finish();

 private:
  void decide();

  std::string language_;
  std::deque<audio::Piece> pieces_;
  std::vector<PieceText> texts_;
  bool awaits_repeat_ = false;  // What is heard until then is of a piece that will be repeated.
};

}  // namespace troupe::speech
