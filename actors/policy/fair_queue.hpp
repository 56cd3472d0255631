#pragma once

#include <functional>
#include <list>
#include <set>
#include <unordered_map>

#include "actors/policy/order.hpp"

namespace troupe::actors {

/// The claims of several callers that wait for one kind of place. Callers are served in rotation,
/// weighted so that each gets an equal share of device time. Priorities and due times order only a
/// caller's own claims.
class FairQueue {
 public:
  /// A caller still counts for this long after it has left, since one that sends a request at a
  /// time is away between any two.
  static constexpr std::chrono::seconds linger{5};
  static constexpr std::size_t most_lingering = 1024;

  /// What a caller has been given and has not returned. The queue's user keeps it up to date.
  struct Held {
    int places = 0;
    std::size_t bytes = 0;
  };
  /// Whether a caller that holds so much may have more, for this claim.
  using MayHave = std::function<bool(const Held&, const Claim&)>;

  explicit FairQueue(const SchedulingConfig& config) : config_(config) {}

  /// Match each call with a `leave`. The other methods accept only callers that have entered.
  void enter(CallerId caller, TimePoint now);
  void leave(CallerId caller, TimePoint now);

  bool empty() const { return waiting_.empty(); }
  /// Whether there is more than one caller, with those that linger.
  bool is_shared(TimePoint now) const;
  Held& held_by(CallerId caller) { return accounts_.at(caller).held; }

  void push(const Claim& claim);
  /// `claim` is as it was pushed. Does nothing if it is not there.
  void erase(const Claim& claim);
  /// The next claim of the least served caller. A caller that holds a place is passed over
  /// unless it `may_have` more.
  std::optional<Claim> first(TimePoint now, const MayHave& may_have) const;
  /// Removes a claim that `first` gave, and charges its caller what its work usually takes.
  void take(const Claim& claim, TimePoint now);
  /// Takes the first. The queue must not be empty.
  Claim pop(TimePoint now);

  /// Updates what the caller's work usually takes.
  void note_cost(CallerId caller, messages::Duration cost);
  /// The usual cost over all callers, or 0 until a cost is known.
  messages::Duration usual_cost() const { return usual_cost_; }

 private:
  /// Device time given, and then the order of joining the queue.
  using Rank = std::tuple<messages::Duration, std::uint64_t, CallerId>;
  using Lingering = std::list<std::pair<CallerId, TimePoint>>;

  struct Account {
    explicit Account(const SchedulingConfig& config) : claims(config) {}

    /// If older claims rank above an overdue one, the overdue one still gets every other place.
    Claim next(TimePoint now) const;

    ClaimQueue claims;
    Held held;
    int entries = 0;
    messages::Duration served{};
    messages::Duration usual_cost{};
    bool was_overtaken = false;
    std::set<Rank>::iterator rank;  // While it has claims.
    Lingering::iterator lingering;  // While it has no entries.
  };

  void join_queue(CallerId caller, Account& account);
  void forget_old_callers(TimePoint now);

  const SchedulingConfig& config_;
  std::unordered_map<CallerId, Account> accounts_;
  std::set<Rank> waiting_;
  Lingering lingering_;  // With when each is forgotten, the soonest first.
  std::uint64_t joins_ = 0;
  messages::Duration level_{};  // The `served` with which a caller joins the queue, at least.
  messages::Duration usual_cost_{};
};

/// Whether a caller that holds `held` may take `wanted` of what is `free`, while others share it.
/// It must leave half as much as it then holds. So one caller can hold two thirds, two can hold
/// two fifths each, and another finds room without waiting for their work to end.
template <class Amount>
constexpr bool leaves_room_for_others(Amount held, Amount wanted, Amount free) {
  return wanted <= free && 2 * (free - wanted) >= held + wanted;
}

}  // namespace troupe::actors
