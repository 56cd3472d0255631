#include "actors/policy/order.hpp"

#include <bit>

namespace troupe::actors {
namespace {

std::int64_t service_class(const Claim& claim, const SchedulingConfig& config) {
  return std::bit_width(static_cast<std::uint64_t>(claim.served / config.service_quantum));
}

}  // namespace

Standing Order::standing(const Claim& claim) const {
  const auto waited = std::max(now - claim.waiting_since, TimePoint::duration::zero());
  return {-(claim.priority + waited / config.priority_ageing), claim.due.value_or(TimePoint::max()),
          std::max<std::int64_t>(0, service_class(claim, config) - waited / config.service_ageing)};
}

bool Order::operator()(const Claim& left, const Claim& right) const {
  return std::pair(standing(left), left.segment) < std::pair(standing(right), right.segment);
}

ClaimQueue::LaneKey ClaimQueue::lane_of(const Claim& claim) const {
  return {claim.priority, claim.due.has_value(), service_class(claim, config_)};
}

void ClaimQueue::push(const Claim& claim) { lanes_[lane_of(claim)].insert(claim); }

void ClaimQueue::erase(const Claim& claim) {
  const auto lane = lanes_.find(lane_of(claim));
  if (lane == lanes_.end()) return;
  lane->second.erase(claim);
  if (lane->second.empty()) lanes_.erase(lane);
}

Claim ClaimQueue::first(TimePoint now) const {
  const auto head = [](const auto& lane) -> const Claim& { return *lane.second.begin(); };
  return head(*std::ranges::min_element(lanes_, Order{config_, now}, head));
}

}  // namespace troupe::actors
