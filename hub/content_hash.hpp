#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace troupe::hub {

/// Whether `text` is 40 or 64 lower-case hex digits. Such a text is safe as a file name.
bool is_hash(std::string_view text);

/// The hub gives git's object id for a small file, in SHA-1 or SHA-256, and plain SHA-256 for a
/// large one. `on_block` is called as the work goes on, and may throw to end it.
bool has_hash(const std::filesystem::path& file, std::string_view hash,
              const std::function<void()>& on_block);

}  // namespace troupe::hub
