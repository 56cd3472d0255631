#pragma once

#include <array>

#include "troupe/error.hpp"

namespace troupe::base {

/// As the server's replies and the load harness's reports spell it.
inline const char* name_of(ErrorCode code) {
  constexpr std::array names{"invalid_input",     "model_unavailable", "overloaded",
                             "deadline_exceeded", "stopped",           "internal"};
  return names.at(static_cast<int>(code));
}

}  // namespace troupe::base
