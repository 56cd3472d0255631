#pragma once

#include "server/handler.hpp"
#include "server/realtime/session.hpp"

namespace troupe::server {

/// Throws an `HttpError` if the session names a model or a voice that the server lacks.
void check_names(const Call& call, const RealtimeSession& session);

/// OpenAI's Realtime protocol, for listening and speaking. Throws `HttpError` if the server has no
/// room.
std::unique_ptr<Conversation> make_realtime_conversation(Call& call, RealtimeSession session,
                                                         bool is_beta);

}  // namespace troupe::server
