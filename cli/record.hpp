#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/descriptor.hpp"
#include "cli/fingerprint.hpp"
#include "cli/result_settings.hpp"

namespace troupe::cli {

/// What one result was made from.
struct Origin {
  std::string extension;
  std::string sha256;  ///< Of the result as written. Empty for a file that was found in its place.
  std::string input;   ///< The SHA-256 of the recording. Empty for a pipe.
  Settings settings;   ///< Empty for a file that was found.
  bool words = false;

  bool operator==(const Origin&) const = default;
};

/// Each input has its own record, so reading or changing one costs the same in any size of folder.
struct Record {
  Fingerprint input;  ///< As it was last seen.
  /// A result that is being replaced has two origins: the old one, and then the new.
  std::vector<Origin> results;

  bool operator==(const Record&) const = default;
};

class UnreadableRecord : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Where the record of this result, and of the same input's other formats, is kept.
std::filesystem::path record_path(const std::filesystem::path& result);

/// It is empty if there is no such file. Throws `UnreadableRecord`.
Record read_record(const std::filesystem::path& path);

std::string to_json(const Record& record);

/// Until the descriptor is closed, other runs wait before they look at any result in the same
/// folder. If the folder of records cannot be made or locked, they do not wait.
Descriptor lock_record(const std::filesystem::path& path);

}  // namespace troupe::cli
