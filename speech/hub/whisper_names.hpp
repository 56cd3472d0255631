#pragma once

#include <string>

namespace troupe::speech {

/// The hub name for a `model` that is no folder: itself, or what it is short for. Throws an
/// `Error` that says what was expected if it is neither.
std::string whisper_repository(const std::string& model);

}  // namespace troupe::speech
