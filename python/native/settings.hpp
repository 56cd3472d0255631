#pragma once

#include <filesystem>
#include <optional>

#include "python/native/convert.hpp"
#include "troupe/config_file.hpp"

namespace troupe::python {

/// What `file` sets, and over that the keyword arguments of Python's `Runtime`. Downloads and
/// devices that cannot be used are told to the mailbox.
Config config_of(const std::optional<std::filesystem::path>& file, const nb::dict& arguments);

}  // namespace troupe::python
