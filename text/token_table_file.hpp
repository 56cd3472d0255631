#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "text/token_table.hpp"

// The A8TOK001 format, which docs/reference.md lays out. An `Error` names the file at fault.
namespace troupe::text {

/// A file that is too large is refused before it is read.
TokenTable read_token_table(const std::filesystem::path& file);

/// The same for bytes that came from `source`.
TokenTable parse_token_table(std::string_view bytes, const std::filesystem::path& source);

/// The content of a file. An empty piece, which the format cannot hold, becomes a hidden one.
std::string token_table_bytes(const TokenTable& table);

}  // namespace troupe::text
