#pragma once

#include <functional>
#include <string>

namespace troupe::hub {

/// A line of "SHA256 NAME" for each file that `open_model` opens, in the order of their names. Pass
/// the code that opens the model for loading, so that no file can be read and yet be left out.
/// Byte-order marks, line endings and the spacing of JSON do not count.
std::string fingerprint_files(const std::function<void()>& open_model);

}  // namespace troupe::hub
