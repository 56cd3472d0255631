#include "python/native/formats.hpp"

#include "python/native/process.hpp"

namespace troupe::python {
namespace {

constexpr double latest_time = 1e9;

void check_times(const auto& stretch, const std::string& place) {
  const bool are_in_order =
      0 <= stretch.start && stretch.start <= stretch.end && stretch.end <= latest_time;
  if (!are_in_order)
    throw Error(ErrorCode::invalid_input, place + " has a time that is out of range or of order");
}

/// Its user may have made or changed it, so it need not keep the promises of a `Transcript`.
Transcript checked_transcript(nb::handle from) {
  auto transcript = struct_of<Transcript>(from);
  check_times(SpeakerTurn{.end = transcript.duration}, "the duration");
  for (const SpeakerTurn& turn : transcript.turns) check_times(turn, "a turn");
  for (const UnscriptedSpeech& speech : transcript.unscripted) check_times(speech, "unscripted");
  for (std::size_t index = 0; const TranscriptSegment& segment : transcript.segments) {
    const std::string place = "segments[" + std::to_string(index++) + "]";
    check_times(segment, place);
    std::string joined;
    for (const Word& word : segment.words) {
      check_times(word, "a word of " + place);
      joined += word.text;
    }
    if (segment.words.empty() || joined != segment.text) {
      throw Error(ErrorCode::invalid_input,
                  place + " must have words, and their texts joined must be its own");
    }
  }
  return transcript;
}

template <class... Settings>
std::string written(auto format, nb::handle from, const Settings&... settings) {
  const Transcript transcript = checked_transcript(from);
  std::string result;
  without_gil([&] { result = format(transcript, settings...); });
  return result;
}

}  // namespace

void bind_formats(nb::module_& module) {
  module.def("text_of", [](nb::handle from) { return struct_of<Transcript>(from).text(); });
  module.def("format_json",
             [](nb::handle from, bool words) { return written(format_verbose_json, from, words); });
  module.def("format_srt", [](nb::handle from, const nb::dict& limits) {
    return written(format_srt, from, struct_of<CueLimits>(limits));
  });
  module.def("format_vtt", [](nb::handle from, const nb::dict& limits) {
    return written(format_vtt, from, struct_of<CueLimits>(limits));
  });
  module.def("format_rttm", [](nb::handle from, const std::string& recording) {
    return written(format_rttm, from, recording);
  });
}

}  // namespace troupe::python
