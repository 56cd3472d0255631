#pragma once

#include "cli/commands.hpp"
#include "troupe/runtime.hpp"

namespace troupe::cli {

/// A runtime that transcribes and speaks, and tells the console of downloads and devices.
/// Throws `UsageError` if the settings name no usable device.
std::unique_ptr<Runtime> start_speech_runtime(const ModelCommand& command, Console& console);

}  // namespace troupe::cli
