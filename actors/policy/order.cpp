#include "actors/policy/order.hpp"

#include <bit>

namespace troupe::actors {
namespace {

std::int64_t service_class(const Claim& claim, const SchedulingConfig& config) {
  return std::bit_width(static_cast<std::uint64_t>(claim.served / config.service_quantum));
}

}  // namespace

TimePoint Order::due_time(const Claim& claim) const {
  if (claim.pace == Pace::starting) return now + config.listener_lead / 2;
  const TimePoint latest = claim.pace == Pace::playing ? now + config.listener_lead : horizon;
  return claim.due && *claim.due <= latest ? *claim.due : TimePoint::max();
}

Standing Order::standing(const Claim& claim) const {
  const auto waited = std::max(now - claim.waiting_since, TimePoint::duration::zero());
  return {-(claim.priority + waited / config.priority_ageing), due_time(claim),
          std::max<std::int64_t>(0, service_class(claim, config) - waited / config.service_ageing)};
}

bool Order::operator()(const Claim& left, const Claim& right) const {
  return std::tuple(standing(left), left.segment) < std::tuple(standing(right), right.segment);
}

void charge(Claim& claim, messages::Duration turn, std::size_t members, const Order& order) {
  claim.served += turn / static_cast<int>(members);
  claim.spent_since += turn;
  if (claim.spent_since < order.config.service_quantum) return;
  claim.spent_since = {};
  claim.waiting_since = order.now;
}

void note_sound(Claim& claim, messages::Duration plays_for, TimePoint now) {
  if (claim.pace == Pace::none || plays_for <= messages::Duration()) return;
  claim.pace = Pace::playing;
  claim.due = std::max(claim.due.value_or(now), now) + plays_for;
}

auto ClaimQueue::position(const Claim& claim, bool by_due) const -> std::pair<LaneKey, Place> {
  return {
      {claim.priority, by_due, claim.pace, service_class(claim, config_)},
      {by_due ? claim.due.value_or(TimePoint()) : TimePoint(), claim.waiting_since, claim.segment}};
}

void ClaimQueue::push(const Claim& claim) {
  for (const bool by_due : {false, true}) {
    if (by_due && !claim.due) return;
    const auto [key, place] = position(claim, by_due);
    auto& lane = lanes_[key];
    lane.emplace_hint(lane.end(), place, claim);
  }
}

void ClaimQueue::erase(const Claim& claim) {
  for (const bool by_due : {false, true}) {
    if (by_due && !claim.due) return;
    const auto [key, place] = position(claim, by_due);
    const auto lane = lanes_.find(key);
    if (lane == lanes_.end()) return;
    lane->second.erase(place);
    if (lane->second.empty()) lanes_.erase(lane);
  }
}

Claim ClaimQueue::first(TimePoint now) const {
  const auto head = [](const auto& lane) -> const Claim& { return lane.second.begin()->second; };
  return head(*std::ranges::min_element(lanes_, Order{config_, now}, head));
}

std::optional<Claim> ClaimQueue::first_overdue(int priority, TimePoint now) const {
  std::optional<Claim> first;
  for (const auto& [key, lane] : lanes_) {
    const Claim& head = lane.begin()->second;
    const bool is_overdue = head.priority >= priority && head.due.value_or(TimePoint::max()) <= now;
    if (is_overdue && (!first || Order{config_, now}(head, *first))) first = head;
  }
  return first;
}

}  // namespace troupe::actors
