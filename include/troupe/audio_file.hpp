#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "troupe/audio_source.hpp"

// These need the library Troupe::audio_file, the only one that links FFmpeg.
namespace troupe {

/// The sound in a file of any common format, which is told from its bytes. The file is opened by
/// the first read and closed by the last, so any number of sources may wait.
std::shared_ptr<AudioSource> audio_from_file(std::filesystem::path path);

/// The same for an open descriptor, which may be a pipe. The caller keeps it open, and closes it.
/// That may be left to an `owner`, which is dropped with the last source that reads the descriptor.
std::shared_ptr<AudioSource> audio_from_descriptor(int descriptor,
                                                   std::shared_ptr<const void> owner = {});

/// The same for the bytes of such a file.
std::shared_ptr<AudioSource> audio_from_bytes(std::string bytes);

}  // namespace troupe
