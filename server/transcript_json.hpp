#pragma once

#include <string_view>

#include "troupe/transcript.hpp"

namespace troupe::server {

/// Reads from a caller's `verbose_json` what text, subtitles and RTTM are made of. If it has no
/// `words`, each segment is one. Throws an `HttpError` that names the place at fault.
Transcript transcript_in(std::string_view json);

}  // namespace troupe::server
