#pragma once

#include <span>
#include <vector>

#include "speech/asr/align/terms.hpp"

namespace troupe::speech {

/// Terms of the script, and those that were heard in their place. One side has only one: the other
/// may have two for a compound, and more for a number that the one side writes in digits.
struct Match {
  std::span<const Term> script;
  std::span<const Term> heard;
  float likeness = 0;  ///< From 0 to 1. It is low where the model misheard, or the speaker misread.
};

/// The best matches of two texts, in order. A term that is in none has no counterpart.
std::vector<Match> match_terms(std::span<const Term> script, std::span<const Term> heard);

}  // namespace troupe::speech
