#pragma once

#include <deque>

#include "speech/asr/gaps.hpp"
#include "speech/asr/pieces.hpp"

namespace troupe::speech {

/// A piece as the parts of it that are decoded one after another, and their texts. At first it is
/// its own only part. More come from splitting one, and from the gaps in a text.
class Parts {
 public:
  explicit Parts(audio::Piece whole) { waiting_.push_back({std::move(whole)}); }

  bool are_done() const { return waiting_.empty(); }
  /// The part under way.
  const audio::Piece& piece() const { return waiting_.front().piece; }
  /// If that is a gap, its words will join the last of `texts`.
  const std::optional<Gap>& gap() const { return waiting_.front().gap; }
  PieceTexts& texts() { return texts_; }

  bool may_split() const;
  /// Puts these in the place of the part under way.
  void split(std::vector<audio::Piece> parts);
  /// Ends the part under way. Its gaps come next.
  void finish(PieceText text, std::span<const Gap> gaps = {});

 private:
  struct Part {
    audio::Piece piece;
    std::optional<Gap> gap;
  };

  std::deque<Part> waiting_;
  PieceTexts texts_;
  int splits_ = 0;
  int gaps_ = 0;
};

/// How a warning names a time, such as "3.0 s".
std::string seconds_text(double time);
/// How a warning names a stretch of a recording. The times are in seconds.
std::string sound_between(double start, double end);
/// For sound that was judged to be speech.
SoundWarning no_text_warning(double start, double end);

}  // namespace troupe::speech
