#pragma once

#include <deque>

#include "server/inner_request.hpp"
#include "server/realtime/outbox.hpp"
#include "server/realtime/session.hpp"
#include "troupe/synthesis.hpp"

namespace troupe::server {

/// The speaking half of a Realtime connection. There is no language model, so a response reads its
/// text aloud. Responses are spoken one after another, each as a request of its own.
class Responses {
 public:
  static constexpr std::size_t most_waiting = 1024;

  /// Both must outlive it.
  Responses(const Call& call, Outbox& outbox) : call_(call), outbox_(outbox) {}

  /// Returns false for an event that is not about speaking. Throws `HttpError` for a wrong one.
  bool obey(const std::string& type, const boost::json::object& event,
            const RealtimeSession& session);
  /// The user has begun to talk, which cancels all responses but those that are out of band.
  void interrupt();
  /// Goes on until the outbox has an event, or there is something to wait for.
  void advance(const Wake& wake);
  /// Ends every response with this error.
  void fail(const HttpError& error);
  bool is_working() const { return !responses_.empty(); }

 private:
  struct Response {
    std::string id;
    std::string item_id;
    Json metadata;
    bool is_out_of_band = false;
    const AllowedModel* voice = nullptr;
    Synthesis synthesis;
    std::unique_ptr<InnerRequest> request;  ///< Once its turn has come.
    double seconds = 0;                     ///< Of the sound that has been sent.
    bool was_stopped = false;               ///< A sentence of it reached the voice's limit.
  };
  using Place = std::deque<Response>::iterator;

  void add_item(const boost::json::object& event);
  void create(const boost::json::object& event, const RealtimeSession& session);
  void cancel(const std::string& id);
  void require_room(std::size_t bytes) const;

  void start(Response& response, const Wake& wake);
  void send_sound(Response& response, const Sound& sound);
  Place end_as_spoken(const Place& response);
  Place end_as_cancelled(const Place& response, const char* reason);
  Place end_as_failed(const Place& response, const HttpError& error);
  Place end(const Place& response, const char* status, const Json& details);

  void tell_of_part(const Response& response, const std::string& type, Json::Members members);
  void tell_of_item(const Response& response, const std::string& type, const Json& item);
  std::string audio_event(const char* ending) const;
  Json item_of(const Response& response, const char* status, bool has_content) const;

  const Call& call_;
  Outbox& outbox_;
  std::string unspoken_;  // The text of the items that were added since the last response.
  std::deque<Response> responses_;
  std::int64_t made_ = 0;
};

}  // namespace troupe::server
