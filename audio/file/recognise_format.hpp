#pragma once

#include "audio/file/byte_input.hpp"
#include "audio/file/ffmpeg.hpp"

namespace troupe::audio {

inline constexpr std::size_t first_probe_bytes = 2048;

/// Tells the container from the first bytes, and drops ID3 tags that come before it. Throws an
/// `Error` that says what the input is, unless it is a container that holds its own sound.
const AVInputFormat& recognise_format(ByteInput& input);

/// A container that holds its own sound, if the bytes leave no doubt of it; or else null. This is
/// for what follows the end of a file, which mostly is no sound.
const AVInputFormat* sure_format(std::string_view bytes);
const AVInputFormat* sure_format(ByteInput& input);

/// Returns whether there were any.
bool drop_id3_tags(ByteInput& input);

/// `names` are separated by commas.
bool is_among(const AVInputFormat& format, const char* names);

}  // namespace troupe::audio
