#pragma once

#include <filesystem>
#include <string_view>
#include <system_error>

namespace troupe::cli {

/// Makes the file and its folders. After a failure or a crash, `path` is as it was before.
std::error_code write_atomically(const std::filesystem::path& path, std::string_view content);

}  // namespace troupe::cli
