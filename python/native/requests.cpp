#include "python/native/requests.hpp"

#include "troupe/diarization.hpp"

namespace troupe::python {
namespace {

constexpr double longest_timeout = 365 * 24 * 3600;

Request request_of(const nb::dict& options, const char* kind, std::string model, Payload payload) {
  auto request = struct_of<Request>(options);
  request.kind = kind;
  request.model = std::move(model);
  request.payload = std::move(payload);
  if (const auto seconds = field_of<std::optional<double>>(options, "timeout")) {
    const bool is_in_range = *seconds > 0 && *seconds <= longest_timeout;
    if (!is_in_range)
      throw Error(ErrorCode::invalid_input, "timeout must be seconds, above 0 and up to a year");
    request.timeout = std::chrono::ceil<Milliseconds>(std::chrono::duration<double>(*seconds));
  }
  return request;
}

TranscriptionOptions transcription_options(const nb::dict& options) {
  auto result = struct_of<TranscriptionOptions>(options);
  result.no_translate = !field_of(options, "translate", true);
  return result;
}

std::optional<std::string> script_of(const nb::dict& options) {
  if (!options.contains("script")) return std::nullopt;
  std::string script;
  field_of(options, "script", Bytes{&script});
  return script;
}

Diarization diarization_of(const Recording& recording, const nb::dict& options) {
  Diarization diarization{.audio = recording.source,
                          .transcription = transcription_options(options),
                          .count = parse_speaker_count(field_of<std::string>(options, "speakers")),
                          .script = script_of(options)};
  if (field_of<bool>(options, "turns_only")) diarization.transcription.reset();
  for (const auto [name, sample] : nb::cast<nb::dict>(options["known_speakers"])) {
    KnownSpeaker known{.sample = nb::cast<const Recording&>(sample).source};
    read(name, "a known speaker's name", known.name);
    diarization.known_speakers.push_back(std::move(known));
  }
  return diarization;
}

}  // namespace

Request recording_request(const Recording& recording, const nb::dict& options,
                          const Config& config) {
  std::string model = field_of(options, "model", config.model);
  const bool splits_channels = field_of<bool>(options, "split_channels");
  if (!options.contains("speakers")) {
    return request_of(options, transcription_kind, std::move(model),
                      Transcription{recording.source, transcription_options(options),
                                    splits_channels, script_of(options)});
  }
  if (splits_channels) {
    throw Error(ErrorCode::invalid_input,
                "speakers are told apart by voice or by split_channels, not by both");
  }
  return request_of(options, diarization_kind, std::move(model),
                    diarization_of(recording, options));
}

Request live_request(std::shared_ptr<LiveAudio> audio, const nb::dict& options,
                     const Config& config) {
  const LiveOptions live{transcription_options(options), struct_of<TurnSettings>(options),
                         field_of(options, "partial_text", true)};
  return request_of(options, transcription_kind, field_of(options, "model", config.model),
                    LiveTranscription{std::move(audio), live});
}

Request synthesis_request(const nb::dict& options, const Config& config) {
  return request_of(
      options, synthesis_kind, field_of(options, "voice", config.voice),
      Synthesis{field_of<std::string>(options, "text"), struct_of<SynthesisOptions>(options)});
}

}  // namespace troupe::python
