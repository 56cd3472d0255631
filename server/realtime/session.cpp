#include "server/realtime/session.hpp"

#include <array>
#include <cmath>

#include "server/field_values.hpp"
#include "server/json_fields.hpp"
#include "server/speech_order.hpp"
#include "server/transcription_order.hpp"
#include "troupe/synthesis.hpp"

namespace troupe::server {
namespace {

namespace json = boost::json;
using base::Json;
using Encoding = PcmFormat::Encoding;

constexpr std::size_t longest_setting = 16384;
constexpr std::string_view logprobs_name = "item.input_audio_transcription.logprobs";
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

std::size_t place_of(const PcmFormat& format) {
  return std::ranges::find(formats, format.encoding, &PcmFormat::encoding) - formats.begin();
}

Json json_of(const PcmFormat& format) {
  Json::Members members{{"type", format_names.at(place_of(format))}};
  if (format.encoding == Encoding::pcm16) members.emplace_back("rate", format.rate);
  return Json::object(members);
}

double rounded(float value) { return std::round(value * 1e4) / 1e4; }

/// The settings under audio.input or audio.output. The beta has them all at the top.
json::object audio_settings(const json::object& fields, const char* direction) {
  const json::object* audio = object_at(fields, "audio");
  const json::object* own = audio != nullptr ? object_at(*audio, direction) : nullptr;
  return *(own != nullptr ? own : &fields);
}

}  // namespace

void SpeechSettings::update(const json::object& fields) {
  for (const char* name : {"output_modalities", "modalities"}) {
    const auto wanted = texts_at(fields, name);
    if (!wanted.empty() && std::ranges::count(wanted, "audio") == 0)
      throw HttpError(400, "this server has no language model, so a response must be audio", name);
  }
  const json::object output = audio_settings(fields, "output");
  if (const json::object* own = &output != &fields ? object_at(output, "format") : nullptr)
    format = format_of(*own);
  if (const std::string name = text_of(output, "output_audio_format"); !name.empty())
    format = formats.at(choice_of("output_audio_format", name, beta_format_names));
  if (std::string name = voice_of(output); !name.empty()) voice = std::move(name);
  speed = speed_of(output).value_or(speed);
}

void RealtimeSession::set_model(const std::string& name) {
  // Clients of these models commit their own turns, unless they ask for turn detection.
  if (name != model &&
      (name.starts_with("gpt-live-transcribe") || name.starts_with("gpt-realtime-whisper")))
    options.turns.follows_voice = false;
  model = name;
}

void RealtimeSession::update(const json::object& session) {
  if (const std::string type = text_of(session, "type"); !type.empty())
    is_for_speaking_ = type == "realtime";
  if (session.contains("include"))
    includes_logprobs = std::ranges::count(texts_at(session, "include"), logprobs_name) > 0;
  speech.update(session);
  const json::object fields = audio_settings(session, "input");
  if (const json::object* own = object_at(fields, "format")) format = format_of(*own);
  if (const std::string name = text_of(fields, "input_audio_format"); !name.empty())
    format = formats.at(choice_of("input_audio_format", name, beta_format_names));
  for (const char* name : {"transcription", "input_audio_transcription"}) {
    if (const json::object* own = object_at(fields, name)) read_transcription(*own);
  }
  if (fields.contains("turn_detection")) read_turns(object_at(fields, "turn_detection"));
  if (std::max(model.size(), speech.voice.size()) > longest_setting)
    throw HttpError(400, "the name of a model or a voice may have 16 KiB", "session");
  LiveOptions unchecked = options;
  unchecked.transcription.keywords.clear();
  check(unchecked);
}

void RealtimeSession::read_transcription(const json::object& fields) {
  for (const char* name : {"language", "prompt"}) {
    if (fields.contains(name)) said_[name] = {text_of(fields, name)};
  }
  if (fields.contains("languages")) said_["languages"] = texts_at(fields, "languages");
  // A long list takes time to check, so that is done only when it comes.
  auto keywords = fields.contains("keywords")
                      ? read_order({{"keywords", texts_at(fields, "keywords")}}).options.keywords
                      : options.transcription.keywords;
  options.transcription = read_order(said_).options;
  options.transcription.keywords = std::move(keywords);
  if (options.transcription.prompt.size() > longest_setting ||
      options.transcription.candidate_languages.size() > 200)
    throw HttpError(400, "the prompt may have 16 KiB, and there may be 200 languages", "prompt");
  if (const std::string name = text_of(fields, "model"); !name.empty()) set_model(name);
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
  if (const json::value* flag = fields->if_contains("interrupt_response"))
    interrupts_responses = !flag->is_bool() || flag->get_bool();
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
  const auto& [hearing, turns, partial_text] = options;
  const Json null = Json::written("null");
  const Json transcription =
      Json::object({{"model", model.empty() ? "whisper-1" : model},
                    {"language", hearing.language.empty() ? null : Json(hearing.language)},
                    {"prompt", hearing.prompt}});
  const Json detection = !turns.follows_voice
                             ? null
                             : Json::object({{"type", "server_vad"},
                                             {"threshold", rounded(turns.threshold)},
                                             {"prefix_padding_ms", turns.prefix_padding_ms},
                                             {"silence_duration_ms", turns.silence_duration_ms},
                                             {"interrupt_response", interrupts_responses}});
  std::vector<std::string_view> included;
  if (includes_logprobs) included.push_back(logprobs_name);
  Json session =
      Json::object({{"id", id},
                    {"object", is_for_speaking_ && !is_beta ? "realtime.session"
                                                            : "realtime.transcription_session"},
                    {"include", Json::list(included)}});
  if (is_beta) {
    return std::move(session).with({{"input_audio_format", beta_format_names.at(place_of(format))},
                                    {"input_audio_transcription", transcription},
                                    {"turn_detection", detection}});
  }
  Json::Members audio{{"input", Json::object({{"format", json_of(format)},
                                              {"transcription", transcription},
                                              {"noise_reduction", null},
                                              {"turn_detection", detection}})}};
  if (is_for_speaking_) {
    audio.emplace_back("output",
                       Json::object({{"format", json_of(speech.format)},
                                     {"voice", speech.voice.empty() ? "alloy" : speech.voice},
                                     {"speed", rounded(speech.speed)}}));
  }
  return std::move(session).with(
      {{"type", is_for_speaking_ ? "realtime" : "transcription"}, {"audio", Json::object(audio)}});
}

}  // namespace troupe::server
