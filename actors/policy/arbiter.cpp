#include "actors/policy/arbiter.hpp"

namespace troupe::actors {
namespace {

using messages::Bid;

int precedence(Need stage) {
  switch (stage) {
    case Need::finalize:  // It answers a caller and frees memory.
      return 0;
    case Need::dispatch:
      return 1;
    case Need::prepare:
      return 2;
    default:
      return 3;
  }
}

}  // namespace

std::size_t Arbiter::choose(std::span<const Bid> bids, TimePoint now) {
  const Order order{config_, now};
  const Claim& best = std::ranges::min_element(bids, order, &Bid::claim)->claim;
  const bool in_burst = decode_turns_ > 0 && decode_turns_ < config_.decode_burst;

  const auto rank = [&](const Bid& bid) {
    // A request does not compete with itself.
    const bool equal = bid.claim.segment.request == best.segment.request ||
                       order.standing(bid.claim) == order.standing(best);
    const bool aged = now - bid.waiting_since >= config_.stage_ageing;
    return std::tuple(!equal, aged ? bid.waiting_since : TimePoint::max(),
                      !in_burst || bid.stage != Need::decode, precedence(bid.stage),
                      bid.waiting_since);
  };
  const auto winner = std::ranges::min_element(bids, {}, rank);
  decode_turns_ =
      winner->stage == Need::decode ? std::min(decode_turns_ + 1, config_.decode_burst) : 0;
  return winner - bids.begin();
}

}  // namespace troupe::actors
