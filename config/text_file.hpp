#pragma once

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <string>

#include "troupe/error.hpp"

namespace troupe::config {

/// Its message is "FILE:LINE: why", without the line if that is 0.
inline Error error_at(const std::filesystem::path& file, int line, const std::string& why) {
  return {
      ErrorCode::invalid_input,
      file.string() + (line > 0 ? std::string(":").append(std::to_string(line)) : "") + ": " + why};
}

/// Throws an `Error` that names the file if it cannot be read, or is too large.
inline std::string read_whole(const std::filesystem::path& file, std::size_t most_mib) {
  std::ifstream stream(file, std::ios::binary);
  std::string text;
  for (std::array<char, 1 << 16> block{}; stream && text.size() <= most_mib << 20U;) {
    stream.read(block.data(), block.size());
    text.append(block.data(), stream.gcount());
  }
  if (stream.bad() || !stream.is_open()) throw error_at(file, 0, std::strerror(errno));
  if (text.size() > most_mib << 20U)
    throw error_at(file, 0, "it is larger than " + std::to_string(most_mib) + " MiB");
  // Some programs still end lines with a lone carriage return, which our parsers do not expect.
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  return text;
}

}  // namespace troupe::config
