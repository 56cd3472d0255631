#include "server/speech_order.hpp"

#include <limits>

#include "server/field_values.hpp"
#include "server/json_fields.hpp"

namespace troupe::server {
namespace {

namespace json = boost::json;

std::optional<float> noise_of(const json::object& fields, const char* name) {
  const std::string text = text_of(fields, name);
  if (text.empty()) return std::nullopt;
  return number_of(name, text, 0.0F, SynthesisOptions::most_noise, "a number from 0 to 2");
}

/// Kokoro-FastAPI's clients name a language by the letter that its voices' names begin with.
void require_language_of_voice(const json::object& fields, std::string_view voice) {
  const std::string code = lower_case(text_of(fields, "lang_code"));
  const bool tells_language =
      voice.size() > 3 && (voice.substr(1, 2) == "f_" || voice.substr(1, 2) == "m_");
  if (tells_language && !code.empty() && code != voice.substr(0, 1))
    refuse("lang_code", code, "the first letter of the voice, which speaks its own language");
}

SynthesisOptions synthesis_options_of(const json::object& fields) {
  SynthesisOptions options{
      .speaker = text_of(fields, "speaker"),
      .seed = number_of<std::uint64_t>("seed", text_of(fields, "seed"), 0,
                                       std::numeric_limits<std::uint64_t>::max(),
                                       "a whole number from 0 up"),
      .format = SoundFormat::mp3,
      .sample_rate = number_of("sample_rate", text_of(fields, "sample_rate"), sample_rates.front(),
                               sample_rates.back(), "a whole number from 8000 to 48000"),
      .noise_scale = noise_of(fields, "noise_scale"),
      .duration_noise_scale = noise_of(fields, "duration_noise_scale"),
      .words = flag_of(fields, "words").value_or(false)};
  options.speed = speed_of(fields).value_or(options.speed);
  if (const std::string format = text_of(fields, "response_format"); !format.empty())
    options.format =
        static_cast<SoundFormat>(choice_of("response_format", format, sound_format_names));
  return options;
}

}  // namespace

std::string voice_of(const json::object& fields) {
  const json::value* voice = fields.if_contains("voice");
  return voice != nullptr && voice->is_object() ? text_of(voice->get_object(), "id")
                                                : text_of(fields, "voice");
}

std::optional<float> speed_of(const json::object& fields) {
  const std::string speed = text_of(fields, "speed");
  if (speed.empty()) return std::nullopt;
  return number_of("speed", speed, SynthesisOptions::slowest, SynthesisOptions::fastest,
                   "a number from 0.25 to 4");
}

SpeechOrder read_speech_order(std::string_view body) {
  const json::object fields = object_in(body);
  const std::string stream_format = text_of(fields, "stream_format");
  SpeechOrder order{
      text_of(fields, "model"),
      voice_of(fields),
      {text_of(fields, "input"), synthesis_options_of(fields)},
      !stream_format.empty() && choice_of("stream_format", stream_format, {"audio", "sse"}) == 1,
      flag_of(fields, "stream").value_or(true)};
  require_language_of_voice(fields, order.voice);
  if (order.synthesis.options.words && !order.as_events)
    throw HttpError(400, "words come only in events, so they need stream_format sse", "words");
  if (order.synthesis.text.empty())
    throw HttpError(400, "input is missing or empty; it is the text to speak", "input");
  return order;
}

}  // namespace troupe::server
