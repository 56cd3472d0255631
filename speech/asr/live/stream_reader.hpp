#pragma once

#include "speech/asr/live/listener.hpp"

namespace troupe::speech {

/// Sends a turn's sound on as soon as it completes a window. If the model has lost the turn, as
/// after a failover, it sends the last ten seconds again, with their tokens.
std::unique_ptr<TurnReader> make_stream_reader(const LiveOptions& options, std::string caller);

}  // namespace troupe::speech
