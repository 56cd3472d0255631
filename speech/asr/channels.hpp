#pragma once

#include <memory>

#include "troupe/adapter.hpp"
#include "troupe/transcription.hpp"

namespace troupe::speech {

/// Transcribes one channel after another, and gives all their segments in the order of time.
std::unique_ptr<Segmenter> make_channel_splitter(Transcription transcription, std::string model);

}  // namespace troupe::speech
