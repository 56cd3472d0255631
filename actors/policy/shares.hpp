#pragma once

#include <span>
#include <unordered_map>

#include "actors/policy/order.hpp"

namespace troupe::actors {

/// The time that callers have had of one device, counted only against each other. Being away earns
/// a caller no more than a head start, and being alone costs it nothing.
class Shares {
 public:
  /// The most absent callers whose time is remembered. Beyond that, they are all forgotten.
  static constexpr std::size_t most_remembered = 1024;

  /// The head start also makes up for the moments between a busy caller's requests.
  explicit Shares(messages::Duration head_start) : head_start_(head_start) {}

  /// Call it before each turn with the callers that want it: at least one, and each only once.
  void note_waiting(std::span<const CallerId> callers);
  /// What a waiting caller has had beyond the one of them that has had the least.
  messages::Duration lead_of(CallerId caller) const { return accounts_.at(caller).served - least_; }
  void charge(CallerId caller, messages::Duration time);

 private:
  struct Account {
    messages::Duration served = messages::Duration::min();
    std::int64_t last_waited = 0;  // The number of that turn.
  };

  messages::Duration head_start_;
  std::unordered_map<CallerId, Account> accounts_;
  std::int64_t turns_ = 0;
  int waiting_ = 0;
  messages::Duration least_{};
  messages::Duration level_{};  // What a caller would have had that always got an equal share.
};

}  // namespace troupe::actors
