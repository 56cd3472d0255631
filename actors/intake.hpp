#pragma once

#include "messages/values.hpp"

namespace troupe::actors {

/// Checks a request and has its adapter plan it, on the caller's thread. Throws an `Error` to
/// refuse it. The result has no channel yet.
std::shared_ptr<messages::Submission> accept(Request request,
                                             std::shared_ptr<const messages::Endpoint> endpoint,
                                             messages::TimePoint now);

}  // namespace troupe::actors
