#pragma once

#include <string>
#include <vector>

#include "troupe/transcript.hpp"

namespace troupe::speech {

/// Warnings about where the speech departs from its script, since only JSON can mark that. They
/// name the first passages that either has alone, and count the words of all.
std::vector<std::string> departures_from_script(const Transcript& aligned);

}  // namespace troupe::speech
