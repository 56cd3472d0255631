#pragma once

#include <string>
#include <vector>

namespace troupe::server {

/// nginx refuses a reply whose headers are over 4 KiB in all.
inline constexpr std::size_t max_warnings_header_bytes = 3000;

/// A JSON list in printable ASCII, so that no text can end the header or be misread in it. If the
/// warnings do not all fit, a last entry counts the rest.
std::string warnings_header(const std::vector<std::string>& warnings);

}  // namespace troupe::server
