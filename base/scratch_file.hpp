#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

#include "base/descriptor.hpp"

namespace troupe {

/// A new file with no name, for data that is too large to keep in memory. It lies in TMPDIR, or
/// else in /var/tmp, since many systems keep /tmp in memory. If it is not open, `errno` says why.
inline Descriptor open_scratch_file() {
  const char* folder = std::getenv("TMPDIR");
  std::string name = std::string(folder && *folder ? folder : "/var/tmp") + "/troupe-XXXXXX";
  Descriptor file(mkostemp(name.data(), O_CLOEXEC));
  if (file.is_open()) unlink(name.c_str());
  return file;
}

}  // namespace troupe
