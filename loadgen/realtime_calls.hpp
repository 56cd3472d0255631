#pragma once

#include "loadgen/target.hpp"

namespace troupe::load {

/// Live requests to a server, each over a WebSocket of its own with OpenAI's Realtime protocol.
class RealtimeCalls {
 public:
  /// `base` is as from `base_url`.
  RealtimeCalls(const Server& server, std::string base);
  ~RealtimeCalls();

  /// Throws an `Error` for a server with TLS, or one whose name has no address.
  void start(const Call& call, const std::vector<std::pair<std::string, std::string>>& headers);
  /// These two do nothing for a call that is not one of its own.
  void expect_cancel(std::uint64_t id);
  void drop(std::uint64_t id);

  /// While there are any, `collect` must be called every millisecond or so.
  bool empty() const;
  std::vector<Outcome> collect();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace troupe::load
