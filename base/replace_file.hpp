#pragma once

#include <filesystem>
#include <string_view>
#include <system_error>

namespace troupe {

enum class Sync { now, later };

/// Makes the file and its folders. After a failure or a crash, `path` is as it was before.
/// `Sync::later` does not wait for the disk, so a power cut may leave the file empty.
std::error_code replace_file(const std::filesystem::path& path, std::string_view content,
                             Sync sync = Sync::now);

}  // namespace troupe
