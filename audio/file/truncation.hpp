#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

// Signs of a file that was cut off, for the containers whose demuxers keep quiet about it.
namespace troupe::audio {

/// The size in the header of the WAV or AIFF chunk whose samples start at `samples_offset`.
/// Nothing if that is a placeholder, as writers to pipes leave it, or is not within `head`.
std::optional<std::int64_t> promised_sample_bytes(std::string_view head,
                                                  std::int64_t samples_offset);

/// The size of a Matroska file by its header, or less if that leaves the size open.
std::int64_t promised_matroska_bytes(std::string_view head);

/// Whether the last Ogg page in a file's `tail` is incomplete.
bool ends_inside_ogg_page(std::string_view tail);

/// Whether the last Matroska cluster in a file's `tail` is incomplete.
bool ends_inside_matroska_cluster(std::string_view tail);

}  // namespace troupe::audio
