#pragma once

#include "server/job.hpp"
#include "server/replies.hpp"

namespace troupe::server {

/// One of the requests that a connection makes in the course of a conversation. It is limited,
/// logged and counted as one over HTTP is. Its constructors throw `HttpError` if the server has no
/// room, or is stopping.
class InnerRequest {
 public:
  /// For Wyoming, which has no keys and no headers.
  InnerRequest(Service& service, const std::string& peer, const char* name)
      : InnerRequest(service, {}, service.access.without_key(peer),
                     {"", peer, "WYOMING", name, "wyoming"}) {}
  /// For a WebSocket. It has the caller and the headers of the handshake.
  InnerRequest(const Call& socket, const char* name)
      : InnerRequest(socket.service, socket.head, socket.caller,
                     {"", socket.outcome.peer, "REALTIME", name, socket.outcome.route}) {}
  ~InnerRequest() {
    job_.reset();
    error_of([&] { call_.report(); });
  }

  Job& job() { return *job_; }

  /// The next data, if there is any yet. Throws if the request has failed.
  std::optional<Payload> next() {
    auto chunk = job_->try_next();
    if (!chunk) return std::nullopt;
    if (auto* data = std::get_if<Data>(&*chunk)) return std::move(data->payload);
    job_->conclude(std::get<Ending>(*chunk));
    call_.outcome.status = 200;
    return std::nullopt;
  }

  bool is_done() const { return call_.outcome.status == 200; }

  void note(const HttpError& error) {
    call_.outcome.status = error.status;
    call_.outcome.note_ending(error);
  }

 private:
  InnerRequest(Service& service, RequestHead head, Caller caller, Outcome outcome)
      : call_{service, std::move(head),   random_id("req_"), std::move(caller),
              "",      std::move(outcome)} {
    call_.head.arrival = Clock::now();
    call_.outcome.id = call_.own_id;
    job_ = std::make_unique<Job>(call_);
  }

  Call call_;
  std::unique_ptr<Job> job_;
};

}  // namespace troupe::server
