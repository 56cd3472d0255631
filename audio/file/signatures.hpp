#pragma once

#include <cstddef>
#include <string_view>

// The bytes with which sound files start. Each is too long to occur in sound by chance.
namespace troupe::audio {

inline constexpr std::size_t max_signature_bytes = 40;

/// The signature with which `bytes` start, or else empty.
std::string_view signature_of(std::string_view bytes);

/// Where `signature` first occurs in `bytes`, or `npos`. An empty one never occurs.
std::size_t find_signature(std::string_view bytes, std::string_view signature);
std::size_t find_any_signature(std::string_view bytes);

}  // namespace troupe::audio
