#pragma once

#include "speech/asr/pieces.hpp"

namespace troupe::speech {

/// Removes words from the end of `earlier` and the start of `later`, which overlap, so that what
/// both heard stands once.
void splice(PieceText& earlier, PieceText& later);

}  // namespace troupe::speech
