#pragma once

#include "troupe/config.hpp"

namespace troupe::config {

/// Throws an `Error` that names the first setting out of range, and the range.
void validate(const RuntimeConfig& config);

}  // namespace troupe::config
