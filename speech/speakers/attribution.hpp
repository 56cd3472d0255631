#pragma once

#include <string>
#include <vector>

#include "speech/speakers/turns.hpp"
#include "troupe/transcript.hpp"

namespace troupe::speech {

/// Gives a transcript its turns and each word its speaker, and splits segments where that changes.
/// `names` has one for each speaker of `turns`, or fewer. A speaker with none is numbered: in the
/// order of their first words, and those with no word in the order of their first turns.
void attribute(Transcript& transcript, TurnsBySpeaker turns, std::vector<std::string> names);

}  // namespace troupe::speech
