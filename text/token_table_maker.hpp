#pragma once

#include <filesystem>
#include <optional>

#include "text/token_table.hpp"

namespace troupe::text {

/// The table for a tokenizer.json or tekken.json, or for a folder with one, exactly as it would be
/// read back from a file. Without a `vocabulary_size` it takes that of a config.json beside the
/// tokenizer, or else the number of tokens. Throws an `Error` that names the file at fault.
TokenTable make_token_table(const std::filesystem::path& path,
                            std::optional<int> vocabulary_size = {});

}  // namespace troupe::text
