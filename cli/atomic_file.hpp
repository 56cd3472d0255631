#pragma once

#include "base/replace_file.hpp"

namespace troupe::cli {

/// `replace_file`, for which an interrupt waits.
std::error_code write_atomically(const std::filesystem::path& path, std::string_view content,
                                 Sync sync = Sync::now);

/// The same, but a failure is a `std::system_error` that names the file.
void write_or_throw(const std::filesystem::path& path, std::string_view content);

}  // namespace troupe::cli
