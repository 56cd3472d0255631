#pragma once

#include <functional>
#include <memory>

#include "troupe/adapter.hpp"
#include "troupe/synthesis.hpp"

namespace troupe::speech {

/// Gives `SentenceTask::voice`. It is called once, before the first sentence is cut.
using VoiceReader = std::function<std::string(const SynthesisOptions&)>;

/// Cuts the text into `SentenceTask`s, and joins their `Stretch`es into `Sound`s. `is_played` says
/// that somebody listens as they come. `shared_lexicon` has been checked, and serves where the
/// request's own has no entry. Throws an `Error` for a wrong text or option.
std::unique_ptr<Segmenter> make_synthesiser(Synthesis synthesis, bool is_played,
                                            std::shared_ptr<const Lexicon> shared_lexicon,
                                            VoiceReader read_voice = {});

}  // namespace troupe::speech
