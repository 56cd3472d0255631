#pragma once

#include "config/text_file.hpp"
#include "troupe/load.hpp"

namespace troupe::load {

using config::error_at;
using config::read_whole;

[[noreturn]] inline void refuse(const std::string& why) {
  throw Error(ErrorCode::invalid_input, why);
}

/// A path that a file names, which is relative to that file. Throws unless it is a file too.
std::filesystem::path file_beside(const std::filesystem::path& naming, const std::string& name);

}  // namespace troupe::load
