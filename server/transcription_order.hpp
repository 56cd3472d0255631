#pragma once

#include "server/form.hpp"
#include "server/http/message.hpp"
#include "troupe/diarization.hpp"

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
};

struct TranscriptionOrder {
  std::string model;
  TranscriptionOptions options;
  ReplyStyle style;
  bool splits_channels = false;
  std::optional<SpeakerCount> speakers;  ///< Set if they are to be told apart.
};

TranscriptionOrder read_order(const Fields& fields);

}  // namespace troupe::server
