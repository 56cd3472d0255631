#pragma once

#include <new>
#include <system_error>

namespace troupe {

/// What ran out, if that is why the standard library threw `error`. Otherwise null.
inline const char* shortage_behind(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return "out of memory";
  const auto* refusal = dynamic_cast<const std::system_error*>(&error);
  if (refusal == nullptr) return nullptr;
  if (refusal->code() == std::errc::not_enough_memory) return "out of memory";
  // This is what a thread gives that has no room for its stack, and one that is too many.
  if (refusal->code() == std::errc::resource_unavailable_try_again)
    return "out of memory, or at the limit on threads";
  return nullptr;
}

}  // namespace troupe
