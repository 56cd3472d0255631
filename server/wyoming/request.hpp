#pragma once

#include "server/job.hpp"
#include "server/replies.hpp"

namespace troupe::server {

/// One request of a Wyoming connection. It is limited, logged and counted as one over HTTP is.
class WyomingRequest {
 public:
  /// Throws `HttpError` if the server has no room, or is stopping.
  WyomingRequest(Service& service, const std::string& peer, const char* name)
      : call_{service,
              {.arrival = Clock::now()},
              random_id("req_"),
              service.access.without_key(peer)} {
    call_.outcome = {call_.own_id, peer, "WYOMING", name, "wyoming"};
    job_ = std::make_unique<Job>(call_);
  }
  ~WyomingRequest() {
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
  Call call_;
  std::unique_ptr<Job> job_;
};

}  // namespace troupe::server
