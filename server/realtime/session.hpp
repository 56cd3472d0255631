#pragma once

#include <boost/json/object.hpp>

#include "base/json.hpp"
#include "server/form.hpp"
#include "troupe/live.hpp"

namespace troupe::server {

/// How text is spoken. A session has these settings, and each response may change them for itself.
struct SpeechSettings {
  /// As `RealtimeSession::update`, from the fields of a session or of a response.
  void update(const boost::json::object& fields);

  PcmFormat format{.rate = 24000};
  std::string voice;
  float speed = 1;
};

/// A Realtime connection's settings, in the words of the GA protocol or of the beta.
class RealtimeSession {
 public:
  /// Only the fields that are there change; either protocol's are taken. Throws an `HttpError` or
  /// an `Error` that names one at fault, and may then have changed others.
  void update(const boost::json::object& session);
  base::Json to_json(const std::string& id, bool is_beta) const;

  void set_model(const std::string& name);

  std::string model;
  PcmFormat format{.rate = 24000};
  LiveOptions options;
  bool includes_logprobs = false;
  SpeechSettings speech;
  bool interrupts_responses = true;  ///< When the server hears that a turn has started.

 private:
  void read_transcription(const boost::json::object& fields);
  void read_turns(const boost::json::object* fields);

  bool is_for_speaking_ = false;  // Its type is "realtime", and not "transcription".
  Fields said_;  // The transcription settings so far, as the fields of an upload's form.
};

}  // namespace troupe::server
