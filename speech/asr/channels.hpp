#pragma once

#include <memory>

#include "speech/asr/transcriber.hpp"

namespace troupe::speech {

/// Transcribes one channel after another, and gives all their segments in the order of time.
std::unique_ptr<Segmenter> make_channel_splitter(Transcription transcription, Hearer model);

}  // namespace troupe::speech
