#include "base/ascii.hpp"
#include "troupe/diarization.hpp"

namespace troupe {
namespace {

/// 0 unless all of it is a number.
int whole_number(std::string_view text) { return base::number_in<int>(text).value_or(0); }

}  // namespace

SpeakerCount parse_speaker_count(std::string_view text) {
  if (text == "auto") return {};
  const std::size_t dash = text.find('-');
  const int least = whole_number(text.substr(0, dash));
  const SpeakerCount count{
      least, dash == std::string_view::npos ? least : whole_number(text.substr(dash + 1))};
  if (count.is_valid()) return count;
  throw Error(ErrorCode::invalid_input, "the count of speakers must be auto, a number from 1 to " +
                                            std::to_string(SpeakerCount::highest) +
                                            ", or a range such as 2-5");
}

}  // namespace troupe
