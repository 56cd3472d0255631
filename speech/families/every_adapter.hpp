#pragma once

#include "troupe/config_file.hpp"
#include "troupe/runtime.hpp"

namespace troupe::speech {

/// Lets the runtime transcribe, tell speakers apart and speak, with every family. All use the
/// devices and observers of `config.whisper`; pass its device through `checked` to check them once.
void add_every_adapter(Runtime& runtime, const Config& config);

}  // namespace troupe::speech
