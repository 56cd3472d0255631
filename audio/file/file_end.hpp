#pragma once

#include "audio/file/byte_input.hpp"
#include "audio/file/ffmpeg.hpp"

// What a header says of where its file ends. FFmpeg's demuxers do not tell.
namespace troupe::audio {

/// Where a file that was joined to this one may start. An MP4 must be seekable.
NextFile place_of_next_file(ByteInput& input, const AVInputFormat& format);

/// Whether `bytes` start with a tag, or with a chunk of a WAV or AIFF file.
bool is_description(std::string_view bytes);

enum class AfterSamples { no_samples, more_samples, data_chunk };

/// What lies at `position`, where the header of a WAV or AIFF says that its samples end. A
/// recorder that is stopped abruptly leaves a size that is too small.
AfterSamples look_after_samples(ByteInput& input, std::int64_t position);

}  // namespace troupe::audio
