#pragma once

#include "models/whisper/frames.hpp"
#include "models/whisper/shape.hpp"
#include "troupe/whisper.hpp"

// What each size of Whisper is spared of its padding. docs/performance.md has the measurements.
namespace troupe::speech {

bool thins_padding(const whisper::Shape& shape, Padding padding);
whisper::Thinning thinning_for(const whisper::Shape& shape);
/// Whether so much padding is left that a long recording is quickest in pieces that fill a window.
bool wants_long_pieces(const whisper::Shape& shape, Padding padding);

}  // namespace troupe::speech
