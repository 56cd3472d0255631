#include "actors/policy/arbiter.hpp"

namespace troupe::actors {
namespace {

using messages::Bid;
using messages::Duration;

int precedence(Activity activity) {
  switch (activity) {
    case Activity::finalize:  // It answers a caller and frees memory.
      return 0;
    case Activity::dispatch:
      return 1;
    case Activity::decode:
      return 3;
    default:
      return 2;
  }
}

bool are_equals(const Bid& left, const Bid& right, const Order& order) {
  // A request does not compete with itself.
  return left.claim.segment.request == right.claim.segment.request ||
         order.standing(left.claim) == order.standing(right.claim);
}

bool needs_sound(const Bid& bid, const Order& order) {
  return bid.claim.pace != Pace::none && order.due_time(bid.claim) != TimePoint::max();
}

/// Whether two bids on different models count as equal, because one has a listener to keep fed.
bool shares_with(const Bid& best, const Bid& bid, const Order& order) {
  return bid.model != best.model && (needs_sound(best, order) || needs_sound(bid, order)) &&
         order.standing(bid.claim).negated_priority == order.standing(best.claim).negated_priority;
}

/// Names the first rule by which the winner beats its closest rival.
template <class Rank>
std::string_view reason_for(const Rank& winner, const std::optional<Rank>& rival) {
  if (!rival) return "only_offer";
  if (get<0>(winner) != get<0>(*rival)) return "caller_share";
  if (get<1>(winner) != get<1>(*rival)) return "best_claim";
  if (get<2>(winner) != get<2>(*rival)) return "model_share";
  if (get<3>(winner) != get<3>(*rival)) return "stage_ageing";
  return get<4>(winner) != get<4>(*rival) ? "decode_burst" : "stage_order";
}

}  // namespace

Duration Arbiter::lead_of(messages::LoadId model) const {
  const auto found = ahead_.find(model);
  return found == ahead_.end() ? Duration() : found->second;
}

void Arbiter::inherit_priority(messages::LoadId model, CallerId caller,
                               std::optional<int> priority) {
  auto& own = inherited_[caller];
  own.erase(model);
  if (priority) own[model] = *priority;
  if (own.empty()) inherited_.erase(caller);
}

/// A caller's bids on a model rise together, so that they keep their own order.
void Arbiter::apply_inherited(std::span<Candidate> own) const {
  const auto inherited = inherited_.find(own.front().bid.claim.caller);
  if (inherited == inherited_.end()) return;
  for (const auto& [model, priority] : inherited->second) {
    int rise = 2 * Request::highest_priority;
    for (const Candidate& each : own) {
      if (each.bid.model == model) rise = std::clamp(priority - each.bid.claim.priority, 0, rise);
    }
    for (Candidate& each : own) each.bid.claim.priority += each.bid.model == model ? rise : 0;
  }
}

void Arbiter::put_best_forward(std::span<Candidate> own, const Order& order) {
  const auto claim_of = [](const Candidate& each) -> const Claim& { return each.bid.claim; };
  const Bid& best = std::ranges::min_element(own, order, claim_of)->bid;
  const auto is_best_of_its_model = [&](const Bid& bid) {
    const Bid* models_best = &bid;
    for (const Candidate& other : own) {
      if (other.bid.model == bid.model && order(other.bid.claim, models_best->claim))
        models_best = &other.bid;
    }
    return are_equals(bid, *models_best, order);
  };
  for (Candidate& each : own) {
    each.callers_best = best.claim;
    each.is_put_forward = are_equals(each.bid, best, order) ||
                          (shares_with(best, each.bid, order) && is_best_of_its_model(each.bid));
  }
}

void Arbiter::gather_candidates(std::span<const Bid> offers, TimePoint now) {
  candidates_.clear();
  for (std::size_t i = 0; i < offers.size(); ++i) {
    const auto is_ready_for_same_caller = [&](const Bid& other) {
      return !other.awaits_company && other.claim.caller == offers[i].claim.caller;
    };
    if (!offers[i].awaits_company || std::ranges::none_of(offers, is_ready_for_same_caller))
      candidates_.push_back({i, offers[i]});
  }
  std::ranges::sort(candidates_, {}, [](const Candidate& each) {
    return std::pair(each.bid.claim.caller, each.offer);
  });
  std::vector<CallerId> callers;
  for (auto begin = candidates_.begin(); begin != candidates_.end();) {
    const CallerId caller = callers.emplace_back(begin->bid.claim.caller);
    const auto end = std::find_if(begin, candidates_.end(), [&](const Candidate& each) {
      return each.bid.claim.caller != caller;
    });
    apply_inherited({begin, end});
    put_best_forward({begin, end}, {config_, now});
    begin = end;
  }
  shares_.note_waiting(callers);
}

std::vector<CallerId> Arbiter::callers_with(const Candidate& winner) const {
  std::vector<CallerId> callers{winner.bid.claim.caller};
  for (const Candidate& each : candidates_) {
    const CallerId caller = each.bid.claim.caller;
    const bool is_alongside =
        each.bid.model == winner.bid.model && each.bid.activity == winner.bid.activity;
    if (is_alongside && each.is_put_forward && caller != callers.front() &&
        caller != callers.back() && shares_.lead_of(caller) <= 2 * config_.service_quantum)
      callers.push_back(caller);
  }
  std::ranges::sort(callers.begin() + 1, callers.end(), {},
                    [&](CallerId caller) { return std::pair(shares_.lead_of(caller), caller); });
  return callers;
}

Arbiter::Choice Arbiter::choose(std::span<const Bid> offers, TimePoint now) {
  gather_candidates(offers, now);
  const Order between_callers{config_, now, now + config_.due_horizon};
  const bool in_burst = decode_turns_ > 0 && decode_turns_ < config_.decode_burst;

  const auto rank = [&](const Candidate& each) {
    const Bid& bid = each.bid;
    const Standing standing = between_callers.standing(each.callers_best);
    const bool aged = now - bid.waiting_since >= config_.stage_ageing;
    return std::tuple(
        shares_.lead_of(bid.claim.caller) > config_.service_quantum,
        std::tuple(bid.awaits_company, !each.is_put_forward, standing.due, standing.service_class),
        lead_of(bid.model), aged ? bid.waiting_since : TimePoint::max(),
        !in_burst || bid.activity != Activity::decode, precedence(bid.activity), bid.waiting_since,
        each.callers_best.segment);
  };
  const Candidate& chosen = *std::ranges::min_element(candidates_, {}, rank);
  const Bid& winner = chosen.bid;
  std::optional<decltype(rank(chosen))> rival;
  for (const Candidate& each : candidates_) {
    if (&each != &chosen && (!rival || rank(each) < *rival)) rival = rank(each);
  }
  const std::string_view reason = reason_for(rank(chosen), rival);

  const Duration lead = lead_of(winner.model);
  for (auto& [model, ahead] : ahead_) ahead -= lead;
  std::erase_if(ahead_, [](const auto& entry) { return entry.second <= Duration(); });
  last_model_ = winner.model;
  decode_turns_ =
      winner.activity == Activity::decode ? std::min(decode_turns_ + 1, config_.decode_burst) : 0;
  return {chosen.offer, reason, callers_with(chosen)};
}

}  // namespace troupe::actors
