#pragma once

#include "audio/file/byte_input.hpp"
#include "audio/file/ffmpeg.hpp"

namespace troupe::audio {

/// Tells the container from the first bytes, and drops ID3 tags that come before it. Throws an
/// `Error` that says what the input is, unless it is a container that holds its own sound.
const AVInputFormat& recognise_format(ByteInput& input);

}  // namespace troupe::audio
