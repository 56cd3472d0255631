#pragma once

#include <filesystem>

namespace troupe::cli {

/// Whether a walk through a folder takes this entry. It is true for a file whose name or first
/// bytes claim that it is sound, and for one that cannot be read, so that damage is reported.
bool may_be_recording(const std::filesystem::directory_entry& entry);

}  // namespace troupe::cli
