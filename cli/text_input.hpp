#pragma once

#include <string>

namespace troupe::cli {

/// All of a text file, or of standard input for "-", as `text::decode_text_file` gives it.
/// Throws `std::exception` with the cause.
std::string read_text(const std::string& name);

}  // namespace troupe::cli
