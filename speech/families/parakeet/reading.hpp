#pragma once

#include "audio/condensed.hpp"
#include "models/parakeet/decoder.hpp"
#include "speech/asr/words.hpp"

namespace troupe::speech {

/// The tokens as words, with their times in the sound that `heard` was condensed from.
std::vector<DecodedWord> words_of(std::span<const parakeet::Emission> emissions,
                                  const std::shared_ptr<const text::TokenTable>& tokens,
                                  const audio::Condensed& heard, int frame_samples);

/// Where sound stops in mid-sentence, the model may guess how it goes on. Such a word lies at the
/// very end, has no mark after it, and is less likely than one that was spoken there.
void drop_guessed_ending(std::vector<DecodedWord>& words, const audio::Condensed& heard);

/// 0 for none.
float mean_logprob(std::span<const parakeet::Emission> emissions);

}  // namespace troupe::speech
