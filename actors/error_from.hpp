#pragma once

#include <new>
#include <optional>
#include <utility>

#include "troupe/error.hpp"

namespace troupe::actors {

/// Runs a host's code, and returns what it threw.
template <class Work>
std::optional<Error> error_from(Work&& work) {
  try {
    std::forward<Work>(work)();
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return Error(ErrorCode::overloaded, "out of memory");
  } catch (const std::exception& error) {
    return Error(ErrorCode::internal, *error.what() ? error.what() : "an exception with no text");
  } catch (...) {
    return Error(ErrorCode::internal, "something was thrown that is no exception");
  }
}

}  // namespace troupe::actors
