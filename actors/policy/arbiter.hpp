#pragma once

#include <span>

#include "actors/policy/shares.hpp"

namespace troupe::actors {

/// Chooses whose turn is next on a device.
///
/// A caller that is more than `service_quantum` ahead of another waits for it. Each of the rest
/// puts its best claims forward. A listener that needs sound is the equal of the caller's best
/// claims of that priority on other models, so that neither kind of work starves the other. Between
/// callers, a near due time goes first and then shorter work; priorities do not count. A bid that
/// awaits company wins only where the turn would otherwise go to a caller that is too far ahead.
///
/// Among equals, the model that has had the least time goes. Among its stages, a decode step costs
/// nearly the same for one member as for many, so the others go ahead to fill its batch, until it
/// has waited too long.
class Arbiter {
 public:
  struct Choice {
    std::size_t bid = 0;
    std::string_view reason;
    /// Whose work may be in the turn: the winner's, and then that of others, the least served
    /// first. Sharing a batch is the cheapest use of a share, so they may be twice as far ahead.
    std::vector<CallerId> callers;
  };

  explicit Arbiter(const SchedulingConfig& config)
      : config_(config), shares_(2 * config.service_quantum) {}

  /// There must be a bid that does not await company.
  Choice choose(std::span<const messages::Bid> offers, TimePoint now);
  /// Until it is called with none, the caller's best bid on the model counts as having at least
  /// this priority.
  void urge(messages::LoadId model, CallerId caller, std::optional<int> priority);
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
  void apply_urges(std::span<Candidate> own) const;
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
  std::map<CallerId, std::map<messages::LoadId, int>> urged_;
};

}  // namespace troupe::actors
