#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "troupe/config_file.hpp"

namespace troupe::cli {

/// The names that a value of one of the kinds in usage.hpp is known to take. Empty for any other
/// kind. A model or a voice may have still other names on the hub.
std::vector<std::string> known_names(std::string_view kind);

/// As `base::suggestion`, for a model or a voice that could not be had. Empty for an existing path.
std::string suggestion_for(const std::string& name, std::string_view kind);

/// The same for whichever model or voice of the settings an error's message names.
std::string suggestion_after(std::string_view message, const Config& config);

}  // namespace troupe::cli
