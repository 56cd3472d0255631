#pragma once

#include <filesystem>
#include <string>

#include "cli/inputs.hpp"

namespace troupe::cli {

/// The SHA-256 of a file. It is empty unless that is a regular file that can be read.
std::string hash_file(const std::filesystem::path& path);

/// A hash of a model's files, which does not depend on where the folder lies. It reads only a
/// sample of the weights, so that it takes far less time than loading them.
std::string hash_model_folder(const std::filesystem::path& folder);

struct Fingerprint {
  std::string sha256;  ///< Empty for a pipe, which can be read only once.
  std::string stamp;   ///< While the file has this stamp, it has that hash. It may be empty.

  bool operator==(const Fingerprint&) const = default;
};

/// Reads the input only if `known` is not of this very file as it is now.
Fingerprint take_fingerprint(const Input& input, const Fingerprint& known);

}  // namespace troupe::cli
