#pragma once

#include "server/handler.hpp"
#include "server/wyoming/framing.hpp"

namespace troupe::server {

/// A recognition or a synthesis. Whatever it throws ends it, and the connection.
class WyomingTask {
 public:
  virtual ~WyomingTask() = default;

  /// Returns false if it has no room for the event yet; the wake then comes when it may have.
  virtual bool take(const WyomingEvent& event) = 0;
  /// Its next frames; empty if it has none now.
  virtual std::string next() = 0;
  /// The client has sent all its input, or the server is stopping and takes no more.
  virtual void end_input() { has_all_input_ = true; }
  bool has_all_input() const { return has_all_input_; }
  virtual bool is_done() const = 0;
  /// Records the error for the log.
  virtual void note(const HttpError& error) = 0;

 private:
  bool has_all_input_ = false;
};

struct WyomingClient {
  Service& service;
  std::string peer;
  Wake wake;
};

/// `settings` are those of `transcribe`. It takes `audio-start`, `audio-chunk` and `audio-stop`.
std::unique_ptr<WyomingTask> make_recognition(const WyomingClient& client,
                                              const boost::json::object& settings);
/// For a `synthesize` or a `synthesize-start`, which it then takes, as it does the events that
/// follow.
std::unique_ptr<WyomingTask> make_synthesis(const WyomingClient& client, const WyomingEvent& first);

/// The answer to `describe`.
std::string wyoming_info(const Service& service);

}  // namespace troupe::server
