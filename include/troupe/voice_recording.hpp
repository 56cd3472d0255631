#pragma once

#include <filesystem>
#include <span>
#include <vector>

// A recording of a voice to clone is mono, from -1 to 1. These need the library Troupe::audio_file.
namespace troupe {

inline constexpr int recording_sample_rate = 24000;
inline constexpr int longest_recording_seconds = 30;

/// Reads a file of any common format, up to that length from where its sound starts. Throws an
/// `Error` that names the file, also for one that `require_clonable` refuses.
std::vector<float> read_voice_recording(const std::filesystem::path& file);
/// The same for an open descriptor, which the caller closes.
std::vector<float> read_voice_recording(int descriptor);

/// Throws `Error` if it is silent, has under a second of sound, is too long, or is out of range.
void require_clonable(std::span<const float> recording);

}  // namespace troupe
