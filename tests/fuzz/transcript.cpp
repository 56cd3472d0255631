#include "server/http/message.hpp"
#include "server/transcript_json.hpp"
#include "speech/asr/transcript/cues.hpp"
#include "tests/fuzz/fuzz.hpp"
#include "text/utf8.hpp"

// A transcript that a caller sends for its subtitles.
namespace troupe::fuzz {
namespace {

std::string without_spaces(std::string text) {
  std::erase(text, ' ');
  return text;
}

void check_cues(Transcript transcript) {
  std::string said;
  for (TranscriptSegment& segment : transcript.segments) {
    segment.channel = 0;
    said += speech::on_one_line(segment.text);
  }
  std::string shown;
  speech::Milliseconds reached{};
  for (const speech::Cue& cue : make_cues(transcript, {.line_width = 10}, speech::Names::apart)) {
    require(reached <= cue.start && cue.start < cue.end, "cues are in order");
    reached = cue.end;
    for (const std::string& line : cue.lines) {
      require(!without_spaces(line).empty() && line == text::valid_utf8(line), "a line is text");
      shown += line;
    }
  }
  require(without_spaces(shown) == without_spaces(said), "cues have all the text");
}

void check_json(std::string_view json) try {
  check_cues(server::transcript_in(json));
} catch (const server::HttpError& error) {
  require(error.status >= 400 && error.status < 500, "a bad transcript is the caller's fault");
}

void check_text(std::string_view bytes) {
  const std::string text = text::valid_utf8(bytes);
  check_cues({.segments = {{.text = text, .words = {{text, 0, 20}}, .language = "en"}}});
}

}  // namespace

void try_input(std::string_view input) {
  try_named_parser(input, {{"json", check_json}, {"text", check_text}});
}

}  // namespace troupe::fuzz
