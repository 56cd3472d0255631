#pragma once

#include <boost/json/object.hpp>
#include <string_view>

#include "troupe/synthesis.hpp"

namespace troupe::server {

/// What a caller asks to have spoken.
struct SpeechOrder {
  std::string model;
  std::string voice;
  Synthesis synthesis;
  bool as_events = false;
  bool is_played = true;
};

// Each throws an `HttpError` that names the field at fault.
SpeechOrder read_speech_order(std::string_view body);
/// The field `voice`, which is a name or an object with an id. Empty if it is missing.
std::string voice_of(const boost::json::object& fields);
std::optional<float> speed_of(const boost::json::object& fields);

}  // namespace troupe::server
