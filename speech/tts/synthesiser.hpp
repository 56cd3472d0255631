#pragma once

#include <memory>

#include "troupe/adapter.hpp"
#include "troupe/synthesis.hpp"

namespace troupe::speech {

/// Cuts the text into `SentenceTask`s, and joins their `Stretch`es into `Sound`s. `is_played` says
/// that somebody listens as they come. Throws an `Error` for a wrong text or option.
std::unique_ptr<Segmenter> make_synthesiser(Synthesis synthesis, bool is_played);

}  // namespace troupe::speech
