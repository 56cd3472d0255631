#pragma once

#include <filesystem>
#include <memory>

#include "troupe/audio_source.hpp"

// These need the library Troupe::audio_file, the only one that links FFmpeg.
namespace troupe {

/// The sound in a file of any common format, which is told from its bytes. The file is opened by
/// the first read and closed by the last, so any number of sources may wait.
std::shared_ptr<AudioSource> audio_from_file(std::filesystem::path path);

/// The same for an open descriptor, which may be a pipe. The caller keeps it open, and closes it.
std::shared_ptr<AudioSource> audio_from_descriptor(int descriptor);

}  // namespace troupe
