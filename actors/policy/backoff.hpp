#pragma once

#include <deque>

#include "messages/values.hpp"

namespace troupe::actors {

/// When a part that has died may start again. The delay doubles with each death in the window.
class Backoff {
 public:
  void note_death(const RestartsConfig& config, messages::TimePoint now) {
    while (!recent_.empty() && recent_.front() + config.window <= now) recent_.pop_front();
    const int doublings = std::min(20, static_cast<int>(recent_.size()));
    recent_.push_back(now);
    ++deaths_;
    given_up_ = std::ssize(recent_) > config.limit;
    ready_at_ = given_up_
                    ? recent_.front() + config.window
                    : now + std::min(config.longest_delay, config.first_delay * (1 << doublings));
  }

  messages::TimePoint ready_at() const { return ready_at_; }
  /// Whether it has died too often for requests to wait for it.
  bool given_up(messages::TimePoint now) const { return given_up_ && now < ready_at_; }
  int deaths() const { return deaths_; }

 private:
  std::deque<messages::TimePoint> recent_;
  messages::TimePoint ready_at_ = messages::TimePoint::min();
  bool given_up_ = false;
  int deaths_ = 0;
};

}  // namespace troupe::actors
