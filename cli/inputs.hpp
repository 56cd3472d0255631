#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace troupe::cli {

inline constexpr std::string_view standard_input = "-";

struct Input {
  std::string name;                    ///< Its path as the user would write it, or "-".
  std::filesystem::path relative;      ///< Its place under an output folder.
  std::optional<std::uintmax_t> size;  ///< In bytes. A pipe has none.
  std::string problem;                 ///< Why it cannot be read, if that is plain already.
};

/// Replaces each folder with the recordings in it, sorted by name. Throws `UsageError`.
std::vector<Input> find_inputs(const std::vector<std::string>& arguments);

}  // namespace troupe::cli
