#pragma once

#include "actors/environment.hpp"

namespace troupe::actors {

/// Throws `Error` for an unknown kind.
std::shared_ptr<const Endpoint> endpoint_among(const Endpoints& endpoints, const std::string& kind);

/// Checks a request and has its adapter plan it, on the caller's thread. Throws an `Error` to
/// refuse it. The result has no channel yet.
std::shared_ptr<messages::Submission> accept(Request request,
                                             std::shared_ptr<const messages::Endpoint> endpoint,
                                             messages::TimePoint now);

/// For a channel that pauses its request when the reader is behind, and tells nobody of its chunks.
Channel::Setup channel_setup(const Submission& submission, std::string id,
                             const Environment& environment);

}  // namespace troupe::actors
