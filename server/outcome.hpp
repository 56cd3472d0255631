#pragma once

#include <optional>
#include <string>

#include "server/http/message.hpp"
#include "troupe/profile.hpp"
#include "troupe/server_config.hpp"

namespace troupe::server {

/// What became of a request, for the log and the metrics.
struct Outcome {
  struct Work {
    std::string model;
    std::string file_name;
    std::string ending = "hung_up";
    double audio_seconds = 0;
    std::size_t warnings = 0;        ///< Of a synthesis.
    std::optional<Profile> profile;  ///< If it was completed.
  };

  std::string id;
  std::string peer;
  std::string method;
  std::string path;
  std::string_view route = "other";
  int status = client_closed_request;
  Clock::duration took{};
  std::optional<Work> work;  ///< Once the runtime has it.

  void note_ending(const HttpError& error) {
    if (work) work->ending = error.code != nullptr ? error.code : "internal";
  }
};

std::string log_line(const Outcome& outcome, LogFormat format,
                     std::chrono::system_clock::time_point now);

}  // namespace troupe::server
