#pragma once

#include <span>

#include "audio/band_levels.hpp"
#include "troupe/transcript.hpp"

namespace troupe::speech::timing {

/// Moves the times that a model gave its words to where their letters are heard, and takes the
/// pauses out of them. It finds the model's lag by itself, so it suits any model. `levels` is the
/// sound from the time `start` on. The words come out in order, and within that sound.
void fit_word_edges(std::span<Word* const> words, std::span<const audio::BandLevels> levels,
                    double start);

}  // namespace troupe::speech::timing
