#pragma once

#include "server/form.hpp"
#include "server/http/message.hpp"
#include "troupe/diarization.hpp"
#include "troupe/transcript_formats.hpp"

// What a caller asks for. Reading it throws an `HttpError` that names the field at fault.
namespace troupe::server {

enum class ResponseFormat { json, text, srt, vtt, verbose_json, diarized_json };

struct ReplyStyle {
  ResponseFormat format = ResponseFormat::json;
  bool stream = false;
  bool words = false;
  bool logprobs = false;
  bool srt = false;
  bool vtt = false;
  std::vector<std::string> known_speaker_names;
  CueLimits cue_limits;
};

struct TranscriptionOrder {
  std::string model;
  TranscriptionOptions options;
  ReplyStyle style;
  bool splits_channels = false;
  std::optional<SpeakerCount> speakers;  ///< Set if they are to be told apart.
};

TranscriptionOrder read_order(const Fields& fields);

/// For a transcript that the caller has already.
struct FormatOrder {
  ReplyStyle style;
  bool wants_rttm = false;  ///< In place of the style's format.
};

FormatOrder read_format_order(const Fields& fields);

}  // namespace troupe::server
