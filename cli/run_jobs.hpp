#pragma once

#include "cli/results.hpp"
#include "troupe/runtime.hpp"

namespace troupe::cli {

/// Takes the plan's jobs through the runtime, a window of them at a time, and returns the seconds
/// of audio that were transcribed. `runtime` may be null if every input has a problem.
double run_jobs(const TranscribeCommand& command, const Plan& plan, Runtime* runtime,
                Results& results, Console& console);

}  // namespace troupe::cli
