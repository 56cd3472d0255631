#include "server/transcription_order.hpp"

#include <array>
#include <limits>
#include <sstream>

#include "server/field_values.hpp"
#include "speech/asr/keywords/list.hpp"
#include "speech/asr/transcript/cue_limits.hpp"

namespace troupe::server {
namespace {

/// Those that are not empty.
std::vector<std::string> values_of(const Fields& fields, const char* name) {
  std::vector<std::string> values;
  const auto found = fields.find(name);
  if (found == fields.end()) return values;
  for (const std::string& value : found->second) {
    if (!trimmed(value).empty()) values.emplace_back(trimmed(value));
  }
  return values;
}

/// The last, or else empty.
std::string value_of(const Fields& fields, const char* name) {
  const auto values = values_of(fields, name);
  return values.empty() ? "" : values.back();
}

/// A code, "auto", or empty to leave the choice to the model. Chinese keeps its region or script.
std::string language_of(const char* name, const std::string& value) {
  try {
    std::string tag = value.substr(0, 100);
    const std::string code = language_code(tag);
    if ((code == "zh" || code == "yue") && tag.find_first_of("-_") != std::string::npos) return tag;
    return code.empty() && !value.empty() ? "auto" : code;
  } catch (const Error& error) {
    throw HttpError(400, error.what(), name);
  }
}

/// A value may have a term on each line, so that a file of them can be sent as it is.
std::vector<std::string> keywords_of(const Fields& fields) try {
  std::vector<std::string> terms;
  for (const std::string& value : values_of(fields, "keywords"))
    std::ranges::move(speech::keywords_in_lines(value), std::back_inserter(terms));
  return speech::checked_keywords(terms);
} catch (const Error& error) {
  throw HttpError(400, error.what(), "keywords");
}

TranscriptionOptions options_of(const Fields& fields) {
  const std::string language = value_of(fields, "language");
  const bool is_list = language.find(',') != std::string::npos;
  TranscriptionOptions options{
      .language = is_list ? "" : language_of("language", language),
      .prompt = value_of(fields, "prompt"),
      .temperature = number_of("temperature", value_of(fields, "temperature"), 0.0F, 1.0F,
                               "a number from 0 to 1"),
      .seed = number_of<std::uint64_t>("seed", value_of(fields, "seed"), 0,
                                       std::numeric_limits<std::uint64_t>::max(),
                                       "a whole number from 0 up"),
      .keywords = keywords_of(fields)};
  const auto add_candidates = [&](const char* name, const std::string& value) {
    std::istringstream list(value);
    for (std::string tag; std::getline(list, tag, ',');) {
      if (!trimmed(tag).empty()) options.candidate_languages.push_back(language_of(name, tag));
    }
  };
  if (is_list) add_candidates("language", language);
  for (const std::string& value : values_of(fields, "languages"))
    add_candidates("languages", value);
  if (options.language.empty() && options.candidate_languages.size() == 1) {
    options.language = options.candidate_languages.front();
  }
  return options;
}

CueLimits cue_limits_of(const Fields& fields) {
  CueLimits limits;
  const auto read = [&]<class Number>(const char* name, Number& limit) {
    const std::string value = value_of(fields, name);
    // What is no number is out of every range.
    if (!value.empty()) limit = base::number_in<Number>(value).value_or(-1);
  };
  read("line_width", limits.line_width);
  read("cue_lines", limits.cue_lines);
  read("min_cue_duration", limits.min_cue_duration);
  read("max_cue_duration", limits.max_cue_duration);
  read("reading_speed", limits.reading_speed);
  if (const auto wrong = speech::wrong_limit(limits))
    refuse(wrong->name, value_of(fields, wrong->name), wrong->allowed);
  return limits;
}

ReplyStyle style_of(const Fields& fields) {
  ReplyStyle style{.cue_limits = cue_limits_of(fields)};
  const std::string format = value_of(fields, "response_format");
  if (!format.empty()) {
    style.format = static_cast<ResponseFormat>(
        choice_of("response_format", format,
                  {"json", "text", "srt", "vtt", "verbose_json", "diarized_json"}));
  }
  const std::string stream = value_of(fields, "stream");
  style.stream =
      !stream.empty() && choice_of("stream", stream, {"false", "true", "0", "1"}) % 2 == 1;
  if (style.stream &&
      (style.format == ResponseFormat::srt || style.format == ResponseFormat::vtt)) {
    throw HttpError(400, format + " cannot be streamed; ask for json, with include[]=" + format,
                    "stream");
  }
  for (const std::string& value : values_of(fields, "timestamp_granularities")) {
    if (choice_of("timestamp_granularities", value, {"word", "segment"}) == 0) style.words = true;
  }
  for (const std::string& value : values_of(fields, "include")) {
    const std::array wanted{&style.logprobs, &style.srt, &style.vtt};
    *wanted.at(choice_of("include", value, {"logprobs", "srt", "vtt"})) = true;
  }
  style.known_speaker_names = values_of(fields, "known_speaker_names");
  return style;
}

bool splits_channels(const Fields& fields) {
  const std::string channels = value_of(fields, "channels");
  return !channels.empty() && choice_of("channels", channels, {"mix", "split"}) == 1;
}

std::optional<SpeakerCount> speakers_of(const Fields& fields, const ReplyStyle& style) try {
  const std::string count = value_of(fields, "speakers");
  if (!count.empty()) return parse_speaker_count(count);
  if (style.format == ResponseFormat::diarized_json || !style.known_speaker_names.empty())
    return SpeakerCount();
  return std::nullopt;
} catch (const Error& error) {
  throw HttpError(400, error.what(), "speakers");
}

}  // namespace

TranscriptionOrder read_order(const Fields& fields) {
  TranscriptionOrder order{value_of(fields, "model"), options_of(fields), style_of(fields),
                           splits_channels(fields)};
  order.speakers = speakers_of(fields, order.style);
  if (order.speakers && order.splits_channels)
    throw HttpError(400, "speakers are told apart by voice or by channel, not by both", "channels");
  return order;
}

FormatOrder read_format_order(const Fields& fields) {
  const int choice = choice_of("response_format", value_of(fields, "response_format"),
                               {"text", "srt", "vtt", "rttm"});
  constexpr std::array formats{ResponseFormat::text, ResponseFormat::srt, ResponseFormat::vtt};
  if (choice == std::ssize(formats)) return {.wants_rttm = true};
  return {{.format = formats.at(choice), .cue_limits = cue_limits_of(fields)}};
}

}  // namespace troupe::server
