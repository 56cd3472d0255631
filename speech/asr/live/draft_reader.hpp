#pragma once

#include "speech/asr/live/listener.hpp"

namespace troupe::speech {

/// Decodes each piece of a turn as a file's would be, and the open piece again and again as drafts.
std::unique_ptr<TurnReader> make_draft_reader(const LiveOptions& options);

}  // namespace troupe::speech
