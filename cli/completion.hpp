#pragma once

#include <span>
#include <string>

#include "cli/usage.hpp"

namespace troupe::cli {

/// The shells' scripts in packaging/completion put this before the words that have been typed.
inline constexpr const char* completion_request = "--complete";

/// What the last of `words` may become: a line for each, on which a tab and a description may
/// follow. If there are none, the shell offers files. `words` start after the program's name.
std::string completions(const Usage& program, std::span<const std::string> words);

}  // namespace troupe::cli
