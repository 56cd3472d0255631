#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <functional>

#include "base/json.hpp"
#include "speech/asr/transcript/timed_words.hpp"
#include "troupe/transcript_formats.hpp"
#include "troupe/transcription.hpp"

namespace troupe {
namespace {

using base::Json;

constexpr speech::Milliseconds seek_frame{10};

/// Always with a point, so that typed clients see a float. JSON has no infinity, so that is 0.
template <class Real>
Json real(Real value) {
  std::array<char, 64> digits{};
  const auto written = std::to_chars(digits.data(), digits.data() + digits.size(),
                                     std::isfinite(value) ? value : 0, std::chars_format::fixed);
  const std::string text(digits.data(), written.ptr);
  return Json::written(text.find('.') == std::string::npos ? text + ".0" : text);
}

Json seconds(double time) {
  return real(std::chrono::duration<double>(speech::to_milliseconds(time)).count());
}

Json segment_object(const TranscriptSegment& segment, std::size_t id, bool is_aligned) {
  Json::Members members{{"id", id},
                        {"seek", speech::to_milliseconds(segment.piece_start) / seek_frame},
                        {"start", seconds(segment.start)},
                        {"end", seconds(segment.end)},
                        {"text", segment.text},
                        {"tokens", Json::list(segment.tokens, std::mem_fn(&Token::id))},
                        {"temperature", real(segment.temperature)},
                        {"avg_logprob", real(segment.avg_logprob)},
                        {"compression_ratio", real(segment.compression_ratio)},
                        {"no_speech_prob", real(segment.no_speech_prob)},
                        {"language", language_name(segment.language)},
                        {"model", segment.model}};
  if (is_aligned) members.emplace_back("spoken", !segment.is_unspoken);
  if (segment.channel > 0) members.emplace_back("channel", segment.channel);
  if (!segment.speaker.empty()) {
    members.emplace_back("speaker", segment.speaker);
    members.emplace_back("overlap", std::ranges::any_of(segment.words, &Word::is_overlapped));
  }
  return Json::object(members);
}

Json word_object(const Word& word, const std::string& speaker, bool is_aligned) {
  std::string text = word.text;
  text.erase(text.find_last_not_of(' ') + 1).erase(0, text.find_first_not_of(' '));
  Json object = Json::object({{"word", text},
                              {"start", seconds(word.start)},
                              {"end", seconds(word.end)},
                              {"probability", real(word.probability)}});
  if (is_aligned) object = std::move(object).with({{"spoken", !word.is_unspoken}});
  if (speaker.empty()) return object;
  return std::move(object).with({{"speaker", speaker}, {"overlap", word.is_overlapped}});
}

Json unscripted_object(const UnscriptedSpeech& speech) {
  return Json::object(
      {{"text", speech.text}, {"start", seconds(speech.start)}, {"end", seconds(speech.end)}});
}

Json turn_object(const SpeakerTurn& turn) {
  return Json::object(
      {{"speaker", turn.speaker}, {"start", seconds(turn.start)}, {"end", seconds(turn.end)}});
}

}  // namespace

std::string format_verbose_json(const Transcript& transcript, bool with_words) {
  std::vector<Json> segments;
  std::vector<Json> words;
  for (const TranscriptSegment& segment : transcript.segments) {
    segments.push_back(segment_object(segment, segments.size(), transcript.is_aligned));
    if (!with_words) continue;
    for (const Word& word : segment.words)
      words.push_back(word_object(word, segment.speaker, transcript.is_aligned));
  }
  Json::Members members{
      {"task", transcript.translated ? "translate" : "transcribe"},
      // OpenAI names the language of the text, not that of the speech.
      {"language", language_name(transcript.translated ? "en" : transcript.language)},
      {"duration", seconds(transcript.duration)},
      {"text", transcript.text_without_speakers()},
      {"segments", Json::list(segments)}};
  if (with_words) members.emplace_back("words", Json::list(words));
  if (transcript.is_aligned)
    members.emplace_back("unscripted", Json::list(transcript.unscripted, unscripted_object));
  if (!transcript.turns.empty())
    members.emplace_back("turns", Json::list(transcript.turns, turn_object));
  const auto whole_seconds =
      std::chrono::ceil<std::chrono::seconds>(speech::to_milliseconds(transcript.duration));
  const Json usage = Json::object({{"type", "duration"}, {"seconds", whole_seconds.count()}});
  return Json::object(members).with({{"usage", usage}}).text();
}

}  // namespace troupe
