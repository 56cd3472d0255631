#pragma once

#include <string>
#include <string_view>

namespace troupe::text {

/// The text in a file's bytes, as UTF-8 with no byte-order mark. They may be UTF-8, or UTF-16 or
/// UTF-32 with such a mark. Anything else throws an `Error` that starts with `name`.
std::string decode_text_file(std::string_view bytes, const std::string& name);

}  // namespace troupe::text
