#pragma once

#include <optional>
#include <string>

#include "compute/conformance.hpp"

namespace troupe::compute {

/// Runs Whisper's products, attention and sampler at the sizes of large-v3, on a whole window and
/// on a decode step, and compares every value with the reference's. Returns a line for the first
/// operation that differs. It takes about 300 MiB of the backend's memory.
std::optional<std::string> compare_at_real_sizes(Backend& backend, const Tolerance& tolerance);

}  // namespace troupe::compute
