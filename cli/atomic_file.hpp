#pragma once

#include <filesystem>
#include <string_view>
#include <system_error>

namespace troupe::cli {

enum class Sync { now, later };

/// Makes the file and its folders. After a failure or a crash, `path` is as it was before.
/// `Sync::later` does not wait for the disk, so a power cut may leave the file empty.
std::error_code write_atomically(const std::filesystem::path& path, std::string_view content,
                                 Sync sync = Sync::now);

/// The same, but a failure is a `std::system_error` that names the file.
void write_or_throw(const std::filesystem::path& path, std::string_view content);

}  // namespace troupe::cli
