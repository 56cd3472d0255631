#pragma once

#include <boost/json/object.hpp>

#include "base/json.hpp"
#include "server/form.hpp"
#include "troupe/live.hpp"

namespace troupe::server {

/// A Realtime connection's settings, in the words of the GA protocol or of the beta.
class RealtimeSession {
 public:
  /// Only the fields that are there change; either protocol's are taken. Throws an `HttpError` or
  /// an `Error` that names one at fault, and may then have changed others.
  void update(const boost::json::object& session);
  base::Json to_json(const std::string& id, bool is_beta) const;

  std::string model;
  PcmFormat format{.rate = 24000};
  LiveOptions options;

 private:
  void read_transcription(const boost::json::object& fields);
  void read_turns(const boost::json::object* fields);

  Fields said_;  // The transcription settings so far, as the fields of an upload's form.
};

}  // namespace troupe::server
