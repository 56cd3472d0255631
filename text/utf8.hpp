#pragma once

#include <string>
#include <string_view>

namespace troupe::text {

/// Turns bytes that come in pieces into valid UTF-8, the same wherever the pieces split. Each
/// maximal ill-formed subpart, as the Unicode Standard defines it, becomes one U+FFFD.
class Utf8Decoder {
 public:
  /// Returns the complete characters, and holds an unfinished one.
  std::string push(std::string_view bytes);
  /// Returns U+FFFD for an unfinished character, or nothing. The decoder is then as new.
  std::string finish();
  bool holding() const { return !held_.empty(); }

 private:
  std::string held_;  ///< At most three bytes, which can still become a character.
};

std::string valid_utf8(std::string_view bytes);

}  // namespace troupe::text
