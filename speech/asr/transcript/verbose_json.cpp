#include <array>
#include <boost/json/serialize.hpp>
#include <charconv>
#include <cmath>

#include "speech/asr/transcript/timed_words.hpp"
#include "troupe/transcript_formats.hpp"
#include "troupe/transcription.hpp"

// Boost.JSON only quotes here: it would write 1.5 as 1.5E0, and a float with a double's noise.
namespace troupe {
namespace {

constexpr speech::Milliseconds seek_frame{10};

std::string quote(std::string_view text) {
  return boost::json::serialize(boost::json::string_view(text));
}

/// Always with a point, so that typed clients see a float. JSON has no infinity, so that is 0.
template <class Real>
std::string real(Real value) {
  std::array<char, 64> digits{};
  const auto written = std::to_chars(digits.data(), digits.data() + digits.size(),
                                     std::isfinite(value) ? value : 0, std::chars_format::fixed);
  const std::string text(digits.data(), written.ptr);
  return text.find('.') == std::string::npos ? text + ".0" : text;
}

std::string seconds(double time) {
  return real(std::chrono::duration<double>(speech::to_milliseconds(time)).count());
}

void add_item(std::string& list, const std::string& item) {
  if (!list.empty()) list += ',';
  list += item;
}

std::string segment_object(const TranscriptSegment& segment, std::size_t id) {
  std::string tokens;
  for (const Token& token : segment.tokens) add_item(tokens, std::to_string(token.id));
  std::string json = R"({"id":)" + std::to_string(id);
  json += R"(,"seek":)" + std::to_string(speech::to_milliseconds(segment.piece_start) / seek_frame);
  json += R"(,"start":)" + seconds(segment.start);
  json += R"(,"end":)" + seconds(segment.end);
  json += R"(,"text":)" + quote(segment.text);
  json += R"(,"tokens":[)" + tokens + ']';
  json += R"(,"temperature":)" + real(segment.temperature);
  json += R"(,"avg_logprob":)" + real(segment.avg_logprob);
  json += R"(,"compression_ratio":)" + real(segment.compression_ratio);
  json += R"(,"no_speech_prob":)" + real(segment.no_speech_prob);
  json += R"(,"language":)" + quote(language_name(segment.language));
  if (segment.channel > 0) json += R"(,"channel":)" + std::to_string(segment.channel);
  return json + '}';
}

std::string word_object(const Word& word) {
  std::string text = word.text;
  text.erase(text.find_last_not_of(' ') + 1).erase(0, text.find_first_not_of(' '));
  return R"({"word":)" + quote(text) + R"(,"start":)" + seconds(word.start) + R"(,"end":)" +
         seconds(word.end) + '}';
}

}  // namespace

std::string format_verbose_json(const Transcript& transcript, bool with_words) {
  std::string segments;
  std::string words;
  for (std::size_t id = 0; id < transcript.segments.size(); ++id) {
    add_item(segments, segment_object(transcript.segments[id], id));
    if (!with_words) continue;
    for (const Word& word : transcript.segments[id].words) add_item(words, word_object(word));
  }
  const auto whole_seconds =
      std::chrono::ceil<std::chrono::seconds>(speech::to_milliseconds(transcript.duration));

  std::string json = R"({"task":)" + quote(transcript.translated ? "translate" : "transcribe");
  // OpenAI names the language of the text, not that of the speech.
  json +=
      R"(,"language":)" + quote(language_name(transcript.translated ? "en" : transcript.language));
  json += R"(,"duration":)" + seconds(transcript.duration);
  json += R"(,"text":)" + quote(transcript.text());
  json += R"(,"segments":[)" + segments + ']';
  if (with_words) json += R"(,"words":[)" + words + ']';
  json += R"(,"usage":{"type":"duration","seconds":)" + std::to_string(whole_seconds.count());
  return json + "}}";
}

}  // namespace troupe
