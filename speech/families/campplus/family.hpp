#pragma once

#include "speech/speakers/family.hpp"

namespace troupe::speech {

/// CAM++, from a checkpoint of 3D-Speaker's.
SpeakerFamily campplus_family();

}  // namespace troupe::speech
