#pragma once

#include "speech/speakers/family.hpp"

namespace troupe::speech {

/// pyannote's segmentation 3.0, from its ONNX file.
SpeakerFamily pyannote_family();

}  // namespace troupe::speech
