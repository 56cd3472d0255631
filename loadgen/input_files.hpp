#pragma once

#include "troupe/load.hpp"

namespace troupe::load {

[[noreturn]] inline void refuse(const std::string& why) {
  throw Error(ErrorCode::invalid_input, why);
}

/// Its message is "FILE:LINE: why", without the line if that is 0.
Error error_at(const std::filesystem::path& file, int line, const std::string& why);

std::string read_whole(const std::filesystem::path& file, std::size_t most_mib);

/// A path that a file names, which is relative to that file. Throws unless it is a file too.
std::filesystem::path file_beside(const std::filesystem::path& naming, const std::string& name);

}  // namespace troupe::load
