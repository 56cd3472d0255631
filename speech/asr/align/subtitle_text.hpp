#pragma once

#include <string>
#include <string_view>

namespace troupe::speech {

/// The text of SRT or VTT subtitles, with a line for each cue, and without numbers, times, notes or
/// markup. Any other text comes back as it is. `text` is valid UTF-8 whose lines end in "\n".
std::string subtitle_text(std::string_view text);

}  // namespace troupe::speech
