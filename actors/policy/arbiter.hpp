#pragma once

#include <span>

#include "actors/policy/shares.hpp"

namespace troupe::actors {

/// Chooses whose turn is next on a device.
///
/// First the caller. One that has had `service_quantum` more than another must wait. Among the
/// rest, a near due time goes first and then shorter work; priorities do not count between callers.
///
/// Then that caller's best claim. A claim whose listener needs sound ties with the caller's best of
/// the same priority on other models, so that neither starves the other. A bid that waits for a
/// fuller batch wins only if the turn would otherwise go to a caller that is too far ahead.
///
/// A tie goes to the model that has had the least time. Within a model decode goes last, until it
/// has waited too long: a step costs about the same for any batch, so it pays to fill the batch.
class Arbiter {
 public:
  struct Choice {
    std::size_t bid = 0;
    std::string_view reason;
    /// Whose work may be in the turn: the winner's, and then that of others, the least served
    /// first. Joining a batch costs the device little, so those others may be twice as far ahead.
    std::vector<CallerId> callers;
  };

  explicit Arbiter(const SchedulingConfig& config)
      : config_(config), shares_(2 * config.service_quantum) {}

  /// There must be a bid that does not await company.
  Choice choose(std::span<const messages::Bid> offers, TimePoint now);
  /// Until it is called with none, the caller's best bid on the model counts as having at least
  /// this priority.
  void inherit_priority(messages::LoadId model, CallerId caller, std::optional<int> priority);
  /// Counts a turn against the last winner's model.
  void charge(messages::Duration turn) { ahead_[last_model_] += turn; }
  /// Counts a caller's part of that turn against it.
  void charge_caller(CallerId caller, messages::Duration time) { shares_.charge(caller, time); }
  int decode_budget() const { return config_.decode_burst - decode_turns_; }

 private:
  struct Candidate {
    std::size_t offer = 0;
    messages::Bid bid;
    bool is_put_forward = false;  // No bid of its caller's is better.
    Claim callers_best;
  };

  messages::Duration lead_of(messages::LoadId model) const;
  void apply_inherited(std::span<Candidate> own) const;
  static void put_best_forward(std::span<Candidate> own, const Order& order);
  void gather_candidates(std::span<const messages::Bid> offers, TimePoint now);
  std::vector<CallerId> callers_with(const Candidate& winner) const;

  const SchedulingConfig& config_;
  Shares shares_;
  std::vector<Candidate> candidates_;
  int decode_turns_ = 0;  // In a row, up to now.
  // Time that models have had beyond the last winner. Idling earns a model nothing.
  std::map<messages::LoadId, messages::Duration> ahead_;
  messages::LoadId last_model_ = 0;
  std::map<CallerId, std::map<messages::LoadId, int>> inherited_;
};

}  // namespace troupe::actors
