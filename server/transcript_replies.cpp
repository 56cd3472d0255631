#include "server/transcript_replies.hpp"

#include <algorithm>
#include <cmath>

#include "server/http/syntax.hpp"
#include "server/replies.hpp"
#include "server/warnings_header.hpp"
#include "troupe/transcript_formats.hpp"

namespace troupe::server {
namespace {

Json all_logprobs_of(const Transcript& transcript) {
  std::vector<Token> tokens;
  for (const TranscriptSegment& segment : transcript.segments)
    tokens.insert(tokens.end(), segment.tokens.begin(), segment.tokens.end());
  return logprobs_of(tokens);
}

/// The main one first, and then the others as they come.
Json languages_of(const Transcript& transcript) {
  std::vector<std::string> codes{transcript.language};
  for (const TranscriptSegment& segment : transcript.segments) {
    if (std::ranges::count(codes, segment.language) == 0) codes.push_back(segment.language);
  }
  std::erase(codes, "");
  return Json::list(codes, [](const std::string& code) { return Json::object({{"code", code}}); });
}

/// What the caller asked to have included, and any warnings.
Json::Members additions(const Transcript& transcript, const ReplyStyle& style) {
  Json::Members members;
  if (style.logprobs) members.emplace_back("logprobs", all_logprobs_of(transcript));
  if (style.srt) members.emplace_back("srt", format_srt(transcript, style.cue_limits));
  if (style.vtt) members.emplace_back("vtt", format_vtt(transcript, style.cue_limits));
  if (!transcript.warnings.empty())
    members.emplace_back("warnings", Json::list(transcript.warnings));
  return members;
}

Json plain_json(const Transcript& transcript, const std::string& text) {
  const auto seconds =
      static_cast<std::int64_t>(std::ceil(std::round(transcript.duration * 1000) / 1000));
  return Json::object({{"text", text},
                       {"usage", Json::object({{"type", "duration"}, {"seconds", seconds}})},
                       {"languages", languages_of(transcript)}});
}

/// Always with a point, so that typed clients see a float.
Json float_seconds(double seconds) {
  const std::string text = Json(std::round(seconds * 1000) / 1000).text();
  return Json::written(text.find_first_of(".e") == std::string::npos ? text + ".0" : text);
}

/// A to Z, and then AA.
std::string letters_for(int index) {
  const std::string last(1, static_cast<char>('A' + index % 26));
  return index < 26 ? last : static_cast<char>('A' + index / 26 - 1) + last;
}

std::string segment_id(std::size_t index) { return "seg_" + std::to_string(index); }

/// OpenAI gives letters to the speakers who are not known.
std::vector<Json> diarized_segments(const Transcript& transcript, const ReplyStyle& style) {
  std::map<std::string, std::string> labels;
  for (const std::string& name : style.known_speaker_names) labels.emplace(name, name);
  std::vector<Json> segments;
  for (int letters = 0; const TranscriptSegment& segment : transcript.segments) {
    while (!labels.contains(segment.speaker)) {
      const std::string label = letters_for(letters++);
      if (std::ranges::count(style.known_speaker_names, label) == 0)
        labels.emplace(segment.speaker, label);
    }
    segments.push_back(
        Json::object({{"type", "transcript.text.segment"},
                      {"id", segment_id(segments.size())},
                      {"start", float_seconds(segment.start)},
                      {"end", float_seconds(segment.end)},
                      {"text", trimmed(segment.text)},
                      {"speaker", labels.at(segment.speaker)},
                      {"overlap", std::ranges::any_of(segment.words, &Word::is_overlapped)}}));
  }
  return segments;
}

Json diarized_json(const Transcript& transcript, const ReplyStyle& style) {
  return plain_json(transcript, transcript.text_without_speakers())
      .with({{"task", transcript.translated ? "translate" : "transcribe"},
             {"duration", float_seconds(transcript.duration)},
             {"segments", Json::list(diarized_segments(transcript, style))}});
}

/// Only the last part has segments, and it has them all.
std::string diarized_events(const Transcript& part, const ReplyStyle& style) {
  std::string events;
  for (std::size_t index = 0; const Json& segment : diarized_segments(part, style)) {
    std::string text = part.segments[index].text;
    if (index == 0) text.erase(0, text.find_first_not_of(' '));
    events += event_of(Json::object(
        {{"type", "transcript.text.delta"}, {"delta", text}, {"segment_id", segment_id(index++)}}));
    events += event_of(segment);
  }
  return events;
}

/// These formats have no place for warnings in the body.
Reply text_reply(const char* content_type, std::string body, const Transcript& transcript) {
  Reply reply{200, content_type, std::move(body)};
  if (!transcript.warnings.empty())
    reply.headers.emplace_back("X-Warnings", warnings_header(transcript.warnings));
  return reply;
}

}  // namespace

Json logprobs_of(const std::vector<Token>& tokens) {
  const auto as_number = [](char byte) { return int{static_cast<unsigned char>(byte)}; };
  return Json::list(tokens, [&](const Token& token) {
    return Json::object({{"token", token.bytes},
                         {"logprob", std::round(token.logprob * 1e6) / 1e6},
                         {"bytes", Json::list(token.bytes, as_number)}});
  });
}

Reply whole_reply(const Transcript& transcript, const ReplyStyle& style) {
  constexpr const char* plain_text = "text/plain; charset=utf-8";
  switch (style.format) {
    case ResponseFormat::text:
      return text_reply(plain_text, format_text(transcript), transcript);
    case ResponseFormat::srt:
      return text_reply(plain_text, format_srt(transcript, style.cue_limits), transcript);
    case ResponseFormat::vtt:
      return text_reply("text/vtt; charset=utf-8", format_vtt(transcript, style.cue_limits),
                        transcript);
    case ResponseFormat::verbose_json:
      return json_reply(Json::written(format_verbose_json(transcript, style.words))
                            .with(additions(transcript, style)));
    case ResponseFormat::diarized_json:
      return json_reply(diarized_json(transcript, style).with(additions(transcript, style)));
    case ResponseFormat::json:
      break;
  }
  return json_reply(plain_json(transcript, transcript.text()).with(additions(transcript, style)));
}

std::string delta_event(const Transcript& part, const ReplyStyle& style, bool is_first_text) {
  if (style.format == ResponseFormat::diarized_json) return diarized_events(part, style);
  const bool verbose = style.format == ResponseFormat::verbose_json;
  if (part.segments.empty() && !verbose) return "";
  std::string text;
  for (const TranscriptSegment& segment : part.segments) text += segment.text;
  Json::Members members{{"type", "transcript.text.delta"},
                        {"delta", is_first_text ? part.text() : text}};
  if (style.logprobs) members.emplace_back("logprobs", all_logprobs_of(part));
  if (verbose) {
    members.emplace_back("part", Json::written(format_verbose_json(part, style.words)));
    if (part.expected_duration) members.emplace_back("expected_duration", *part.expected_duration);
  }
  return event_of(Json::object(members));
}

std::string last_events(const Transcript& transcript, const ReplyStyle& style) {
  const bool had_segments = style.format == ResponseFormat::diarized_json;
  Json done =
      Json::object({{"type", "transcript.text.done"},
                    {"text", had_segments ? transcript.text_without_speakers() : transcript.text()},
                    {"languages", languages_of(transcript)}});
  return event_of(std::move(done).with(additions(transcript, style))) + "data: [DONE]\n\n";
}

}  // namespace troupe::server
