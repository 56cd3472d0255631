#pragma once

#include <deque>

#include "server/replies.hpp"

namespace troupe::server {

/// The events that wait to be sent to one Realtime client, and the ids that they carry.
class Outbox {
 public:
  Outbox(const std::string& request_id, bool is_beta)
      : is_beta(is_beta), stem_(request_id.substr(4, 16)) {}

  /// Such as "item_0123456789abcdef_7".
  std::string id(const char* kind, std::int64_t number) const {
    return kind + ("_" + stem_ + "_" + std::to_string(number));
  }

  void tell(const std::string& type, const Json::Members& members) {
    Json event = Json::object({{"type", type}, {"event_id", id("event", ++told_)}});
    unsent_.push_back(std::move(event).with(members).text());
    bytes_ += unsent_.back().size();
  }

  std::optional<std::string> take() {
    if (unsent_.empty()) return std::nullopt;
    std::string event = std::move(unsent_.front());
    unsent_.pop_front();
    bytes_ -= event.size();
    return event;
  }

  std::size_t bytes() const { return bytes_; }
  bool empty() const { return unsent_.empty(); }

  bool is_beta;  ///< Whether events have their beta names.

 private:
  std::string stem_;
  std::deque<std::string> unsent_;
  std::size_t bytes_ = 0;
  std::int64_t told_ = 0;
};

}  // namespace troupe::server
