#pragma once

#include "speech/asr/gaps.hpp"
#include "speech/asr/pieces.hpp"
#include "speech/families/whisper/attempt.hpp"
#include "speech/families/whisper/guards.hpp"

namespace troupe::speech {

/// Where a piece is quiet, as `audio::Loudness` tells it.
struct Quiet {
  std::vector<audio::Stretch> pauses;
  std::vector<audio::Stretch> lulls;
  std::vector<audio::Stretch> silences;
};

/// A finished attempt as words with times, and what the guards need to judge them.
struct Reading {
  PieceText text;
  Evidence evidence;
  std::vector<Gap> gaps;
  float score = 0;  ///< For whoever compares it with other readings of its piece.
};

/// `first_frames` is where alignment puts the attempt's tokens.
Reading read_attempt(const Attempt& attempt, const std::vector<int>& first_frames,
                     const text::Tokenizer& tokenizer, const audio::Piece& piece,
                     const Quiet& quiet, const Impression& sound);

/// Whether `reading` is a good text with punctuation, and much the same words as `bare`, which
/// has some.
bool is_same_but_punctuated(const Reading& reading, const Reading& bare);

}  // namespace troupe::speech
