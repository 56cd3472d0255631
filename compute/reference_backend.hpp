#pragma once

#include <memory>

#include "compute/backend.hpp"

namespace troupe::compute {

/// The slow and obvious backend, which defines what every operation means.
std::unique_ptr<Backend> make_reference_backend();

}  // namespace troupe::compute
