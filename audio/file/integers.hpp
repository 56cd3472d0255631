#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// The numbers in headers.
namespace troupe::audio {

/// A writer that cannot go back to fill in a size leaves one near 2 or 4 GiB.
inline constexpr std::int64_t least_placeholder = 0x7F00'0000;

inline std::int64_t big_endian(std::string_view bytes) {
  std::uint64_t value = 0;
  for (const unsigned char byte : bytes) value = value << 8 | byte;
  return static_cast<std::int64_t>(value);
}

inline std::int64_t little_endian(std::string_view bytes) {
  return big_endian(std::string(bytes.rbegin(), bytes.rend()));
}

}  // namespace troupe::audio
