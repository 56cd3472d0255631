#pragma once

#include <string>

#include "cli/usage.hpp"

namespace troupe::cli {

/// For `--help`: examples, and the common flags.
std::string short_help(const Usage& usage);

/// For `--help-all`: every flag, and then the same for each command within this one.
/// packaging/manual.cmake turns it into the manual page, and relies on its indents.
std::string full_help(const Usage& usage);

}  // namespace troupe::cli
