#pragma once

#include <memory>

#include "server/outcome.hpp"
#include "troupe/state.hpp"

namespace troupe::server {

/// What counts against the server's limits, now.
struct Usage {
  int requests = 0;
  int connections = 0;
  std::size_t upload_bytes = 0;
};

/// No label comes from a caller, so the number of series is bounded.
class Metrics {
 public:
  explicit Metrics(const std::string& default_model);
  ~Metrics();

  void count(const Outcome& outcome);
  /// Called as the work goes on, so that the metric's rate stays level through a long file.
  void count_audio(const std::string& model, double seconds);
  double audio_seconds() const { return audio_seconds_; }
  /// In Prometheus's text format.
  std::string text(const State& state, const Usage& usage) const;

 private:
  struct Families;
  std::unique_ptr<Families> families_;
  double audio_seconds_ = 0;
};

}  // namespace troupe::server
