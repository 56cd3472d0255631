#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "troupe/transcription.hpp"

namespace troupe::text {

/// The script that a tag such as "zh-TW" or "zh-Hans" names, if any.
std::optional<ChineseScript> script_of_tag(std::string_view tag);

/// Simplifies the Chinese in any text, but leaves the particle 著 as it is.
std::string mostly_simplified(const std::string& text);

/// Writes all of one recording's Chinese in one script. Whisper picks one anew for each piece.
class ChineseWriter {
 public:
  /// Rewrites the words of one text. With no script `asked` for, the first text whose characters
  /// tell the two apart sets it. Throws an `Error` if OpenCC's dictionaries cannot be read.
  void rewrite(std::span<std::string* const> words, ChineseScript asked);

 private:
  ChineseScript first_heard_ = ChineseScript::as_first_heard;
};

}  // namespace troupe::text
