#include "server/realtime/session.hpp"

#include <array>
#include <cmath>

#include "server/field_values.hpp"
#include "server/json_fields.hpp"
#include "server/transcription_order.hpp"
#include "troupe/synthesis.hpp"

namespace troupe::server {
namespace {

namespace json = boost::json;
using base::Json;
using Encoding = PcmFormat::Encoding;

constexpr std::size_t longest_setting = 16384;
constexpr std::array<PcmFormat, 3> formats{
    {{Encoding::pcm16, 24000}, {Encoding::mu_law, 8000}, {Encoding::a_law, 8000}}};
constexpr std::array<std::string_view, 3> format_names{"audio/pcm", "audio/pcmu", "audio/pcma"};
constexpr std::array<std::string_view, 3> beta_format_names{"pcm16", "g711_ulaw", "g711_alaw"};

PcmFormat format_of(const json::object& fields) {
  const std::string type = text_of(fields, "type");
  PcmFormat format = formats.at(type.empty() ? 0 : choice_of("format.type", type, format_names));
  const std::string rate = text_of(fields, "rate");
  if (format.encoding == Encoding::pcm16 && !rate.empty())
    format.rate = sample_rates.at(choice_of(
        "format.rate", rate, {"8000", "16000", "22050", "24000", "32000", "44100", "48000"}));
  return format;
}

}  // namespace

void RealtimeSession::update(const json::object& session) {
  const json::object* audio = object_at(session, "audio");
  const json::object* input = audio != nullptr ? object_at(*audio, "input") : nullptr;
  const json::object& fields = input != nullptr ? *input : session;
  if (const json::object* own = object_at(fields, "format")) format = format_of(*own);
  if (const std::string name = text_of(fields, "input_audio_format"); !name.empty())
    format = formats.at(choice_of("input_audio_format", name, beta_format_names));
  for (const char* name : {"transcription", "input_audio_transcription"}) {
    if (const json::object* own = object_at(fields, name)) read_transcription(*own);
  }
  if (fields.contains("turn_detection")) read_turns(object_at(fields, "turn_detection"));
  check(options);
}

void RealtimeSession::read_transcription(const json::object& fields) {
  for (const char* name : {"language", "prompt"}) {
    if (fields.contains(name)) said_[name] = {text_of(fields, name)};
  }
  for (const char* name : {"languages", "keywords"}) {
    if (fields.contains(name)) said_[name] = texts_at(fields, name);
  }
  options.transcription = read_order(said_).options;
  if (options.transcription.prompt.size() > longest_setting ||
      options.transcription.candidate_languages.size() > 200)
    throw HttpError(400, "the prompt and keywords may have 16 KiB, and there may be 200 languages",
                    "prompt");
  const std::string name = text_of(fields, "model");
  if (!name.empty()) model = name;
  // Clients of this model commit their own turns, unless they ask for turn detection.
  if (name.starts_with("gpt-live-transcribe")) options.turns.follows_voice = false;
}

void RealtimeSession::read_turns(const json::object* fields) {
  TurnSettings& turns = options.turns;
  turns.follows_voice = fields != nullptr;
  if (fields == nullptr) return;
  const std::string type = text_of(*fields, "type");
  if (!type.empty() &&
      choice_of("turn_detection.type", type, {"server_vad", "semantic_vad"}) == 1) {
    const std::string eagerness = text_of(*fields, "eagerness");
    constexpr std::array silences{800, 1500, 800, 400};
    turns.silence_duration_ms = silences.at(
        eagerness.empty() ? 0
                          : choice_of("eagerness", eagerness, {"auto", "low", "medium", "high"}));
  }
  const auto read = [&]<class Number>(const char* name, Number& value, Number most,
                                      const char* allowed) {
    const std::string text = text_of(*fields, name);
    if (!text.empty()) value = number_of<Number>(name, text, 0, most, allowed);
  };
  read("threshold", turns.threshold, 1.0F, "from 0 to 1");
  read("prefix_padding_ms", turns.prefix_padding_ms, 5000, "a whole number up to 5000");
  read("silence_duration_ms", turns.silence_duration_ms, 10'000, "a whole number up to 10000");
}

Json RealtimeSession::to_json(const std::string& id, bool is_beta) const {
  const auto& [speech, turns, partial_text] = options;
  const Json null = Json::written("null");
  const Json transcription =
      Json::object({{"model", model.empty() ? "whisper-1" : model},
                    {"language", speech.language.empty() ? null : Json(speech.language)},
                    {"prompt", speech.prompt}});
  const Json detection = !turns.follows_voice
                             ? null
                             : Json::object({{"type", "server_vad"},
                                             {"threshold", std::round(turns.threshold * 1e4) / 1e4},
                                             {"prefix_padding_ms", turns.prefix_padding_ms},
                                             {"silence_duration_ms", turns.silence_duration_ms}});
  const auto place =
      std::ranges::find(formats, format.encoding, &PcmFormat::encoding) - formats.begin();
  Json session = Json::object({{"id", id}, {"object", "realtime.transcription_session"}});
  if (is_beta) {
    return std::move(session).with({{"input_audio_format", beta_format_names.at(place)},
                                    {"input_audio_transcription", transcription},
                                    {"turn_detection", detection}});
  }
  Json own_format = Json::object({{"type", format_names.at(place)}});
  if (place == 0) own_format = std::move(own_format).with({{"rate", format.rate}});
  const Json input = Json::object({{"format", own_format},
                                   {"transcription", transcription},
                                   {"noise_reduction", null},
                                   {"turn_detection", detection}});
  return std::move(session).with(
      {{"type", "transcription"}, {"audio", Json::object({{"input", input}})}});
}

}  // namespace troupe::server
