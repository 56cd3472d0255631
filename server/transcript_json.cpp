#include "server/transcript_json.hpp"

#include <span>

#include "server/field_values.hpp"
#include "server/json_fields.hpp"
#include "text/word_breaks.hpp"
#include "troupe/error.hpp"
#include "troupe/transcription.hpp"

namespace troupe::server {
namespace {

constexpr std::size_t most_values_of_transcript = 5'000'000;
/// The time and memory for cues go by the text. A day of English has about a third of this.
constexpr std::size_t longest_text = std::size_t{4} << 20;
constexpr double latest_time = 1e9;
constexpr int most_channels = 16;
constexpr std::size_t longest_speaker_name = 256;

/// Reads each object in the list of this name, and adds its place to the message of any error.
template <class Read>
void read_each(const boost::json::object& fields, const char* name, Read read) {
  const boost::json::value* list = fields.if_contains(name);
  if (list == nullptr || list->is_null()) return;
  if (!list->is_array()) throw HttpError(400, std::string(name) + " must be a list");
  for (std::size_t index = 0; const boost::json::value& item : list->get_array()) {
    try {
      if (!item.is_object()) throw HttpError(400, "it must be an object");
      read(item.get_object());
    } catch (const HttpError& error) {
      throw HttpError(400, name + ('[' + std::to_string(index) + "]: ") + error.what());
    }
    ++index;
  }
}

double time_of(const boost::json::object& fields, const char* name) {
  const std::string value = text_of(fields, name);
  if (value.empty()) throw HttpError(400, std::string(name) + " is missing");
  return number_of(name, value, 0.0, latest_time, "a time in seconds");
}

/// A word, a segment or a turn, with its times.
template <class Stretch>
Stretch stretch_of(const boost::json::object& fields) {
  Stretch stretch{.start = time_of(fields, "start"), .end = time_of(fields, "end")};
  if (stretch.end < stretch.start) throw HttpError(400, "it ends before it starts");
  return stretch;
}

std::string speaker_of(const boost::json::object& fields) {
  std::string name = text_of(fields, "speaker");
  if (name.size() > longest_speaker_name) refuse("speaker", name, "at most 256 bytes long");
  return name;
}

TranscriptSegment segment_of(const boost::json::object& fields) try {
  auto segment = stretch_of<TranscriptSegment>(fields);
  segment.text = text_of(fields, "text");
  segment.channel = number_of("channel", text_of(fields, "channel"), 1, most_channels, "1 to 16");
  segment.language = language_code(text_of(fields, "language"));
  segment.speaker = speaker_of(fields);
  const boost::json::value* spoken = fields.if_contains("spoken");
  segment.is_unspoken = spoken != nullptr && spoken->is_bool() && !spoken->get_bool();
  return segment;
} catch (const Error& error) {
  throw HttpError(400, error.what());
}

/// JSON has its words without spaces, and in one list. Only a segment's text tells which are its
/// own, and whether spaces part them. This takes those from the front of `words`.
std::vector<Word> take_words(std::string_view text, std::span<const Word>& words) {
  std::vector<Word> taken;
  for (; !trimmed(text).empty(); words = words.subspan(1)) {
    const auto blanks = static_cast<std::size_t>(trimmed(text).data() - text.data());
    if (words.empty() || !trimmed(text).starts_with(words.front().text)) {
      throw HttpError(400, "its text goes on with " + shown(trimmed(text)) + ", but " +
                               (words.empty() ? "no word is left"
                                              : "the next word is " + shown(words[0].text)) +
                               "; correct both alike, or leave the words out");
    }
    taken.push_back(words.front());
    taken.back().text = text.substr(0, blanks + words.front().text.size());
    text.remove_prefix(taken.back().text.size());
  }
  return taken;
}

}  // namespace

Transcript transcript_in(std::string_view json) try {
  const boost::json::object fields = object_in(json, most_values_of_transcript);
  if (!fields.contains("segments")) throw HttpError(400, "it has no segments, as verbose_json has");
  Transcript transcript{.translated = text_of(fields, "task") == "translate",
                        .duration = time_of(fields, "duration")};
  std::vector<Word> words;
  read_each(fields, "words", [&](const boost::json::object& item) {
    auto word = stretch_of<Word>(item);
    word.text = trimmed(text_of(item, "word"));
    if (!word.text.empty()) words.push_back(std::move(word));
  });
  std::span<const Word> left = words;
  std::size_t text_size = 0;
  read_each(fields, "segments", [&](const boost::json::object& item) {
    TranscriptSegment segment = segment_of(item);
    if (trimmed(segment.text).empty()) return;
    text_size += segment.text.size();
    if (text_size > longest_text) throw HttpError(400, "the texts so far are longer than 4 MiB");
    text::space_first_word(segment.text);
    segment.words = words.empty() ? std::vector<Word>{{segment.text, segment.start, segment.end}}
                                  : take_words(segment.text, left);
    transcript.segments.push_back(std::move(segment));
  });
  if (!left.empty()) throw HttpError(400, "no segment has the word " + shown(left.front().text));
  read_each(fields, "turns", [&](const boost::json::object& item) {
    transcript.turns.push_back(stretch_of<SpeakerTurn>(item));
    transcript.turns.back().speaker = speaker_of(item);
  });
  return transcript;
} catch (const HttpError& error) {
  throw HttpError(error.status, std::string("the transcript: ") + error.what(), "file", error.code);
}

}  // namespace troupe::server
