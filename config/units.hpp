#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "troupe/config.hpp"

// Times and sizes as people write them.
namespace troupe::config {

inline constexpr const char* duration_units = "ms, s, min or h";
inline constexpr const char* size_units = "B, kB, MB, GB, KiB, MiB or GiB";

/// "1.5s" or "250 ms", in milliseconds. Only 0 needs no unit.
std::optional<std::int64_t> parse_duration(std::string_view text);
/// "512MiB" or "2 GB", in bytes.
std::optional<std::int64_t> parse_size(std::string_view text);
/// "100000" or "100_000".
std::optional<std::int64_t> parse_count(std::string_view text);

/// In the largest unit that divides it.
std::string duration_text(Milliseconds duration);
/// In MiB, rounded up, or in bytes if it is less than one.
std::string size_text(std::size_t bytes);

}  // namespace troupe::config
