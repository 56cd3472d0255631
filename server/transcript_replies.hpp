#pragma once

#include "base/json.hpp"
#include "server/transcription_order.hpp"

// A transcript in OpenAI's shapes.
namespace troupe::server {

base::Json logprobs_of(const std::vector<Token>& tokens);

Reply whole_reply(const Transcript& transcript, const ReplyStyle& style);

/// The event for the next part, or nothing if it has no news. `is_first_text` drops its first
/// space.
std::string delta_event(const Transcript& part, const ReplyStyle& style, bool is_first_text);
std::string last_events(const Transcript& transcript, const ReplyStyle& style);

}  // namespace troupe::server
