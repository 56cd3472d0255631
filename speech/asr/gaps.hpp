#pragma once

#include <span>
#include <vector>

#include "audio/loudness.hpp"
#include "speech/asr/words.hpp"

// A model may skip speech that is unlike the rest of a piece, such as a fainter second speaker's.
namespace troupe::speech {

struct Gap {
  audio::Stretch stretch;
  /// So much sound is in it that it cannot be only a word that was drawn out, or a breath.
  bool is_long = false;
  /// Fewer new words than this are dropped. Beside a number, they are likely to be its digits
  /// again.
  int least_words = 1;
  /// The gap has words, but such unlikely ones that another language may be spoken there. If one
  /// is, its words replace them.
  bool is_misheard = false;
};

/// Seconds that a word takes at an easy pace.
double usual_length(const Word& word);

/// How many samples of a stretch lie outside the lulls.
int sound_in(audio::Stretch stretch, std::span<const audio::Stretch> lulls);

/// The stretches of a piece of `length` samples that hold more sound than their words account for.
/// Alignment gives every moment to some word, so this also moves the words beside a gap out of it.
std::vector<Gap> open_gaps(std::span<DecodedWord> words, std::span<const audio::Stretch> lulls,
                           int length);

/// The runs of sentences that the model was unsure of, unless that is all of them. `start` is when
/// the piece starts, by the clock of the words.
std::vector<Gap> misheard_gaps(std::span<const DecodedWord> words, double start, int length);

/// Puts what was `heard` in a gap among `words`, by its time. Words at its edges that are there
/// already are left out, and so is all of it if fewer than `least_words` are new.
void fill_gap(std::vector<DecodedWord>& words, std::vector<DecodedWord> heard, int least_words);

}  // namespace troupe::speech
