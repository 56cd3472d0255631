#pragma once

#include <optional>
#include <utility>

#include "base/shortage.hpp"
#include "messages/values.hpp"

namespace troupe::actors {

/// Runs a host's code, and returns what it threw.
template <class Work>
std::optional<Error> error_from(Work&& work) {
  try {
    std::forward<Work>(work)();
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  } catch (const std::exception& error) {
    if (const char* shortage = shortage_behind(error))
      return Error(ErrorCode::overloaded, shortage);
    return Error(ErrorCode::internal, *error.what() ? error.what() : "an exception with no text");
  } catch (...) {
    return Error(ErrorCode::internal, "something was thrown that is no exception");
  }
}

/// As `error_from`, but `DeviceLost` passes through.
template <class Work>
std::optional<Error> error_unless_lost(Work&& work) {
  try {
    std::forward<Work>(work)();
    return std::nullopt;
  } catch (const DeviceLost&) {
    throw;
  } catch (...) {
    return error_from([] { throw; });
  }
}

/// Runs a host's code that uses a device.
template <class Work>
messages::Outcome outcome_of(Work&& work) {
  try {
    return {error_unless_lost(std::forward<Work>(work))};
  } catch (const DeviceLost& lost) {
    return {lost, true};
  }
}

}  // namespace troupe::actors
