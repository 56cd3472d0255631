#include "speech/asr/live/turn_gate.hpp"

#include <utility>

namespace troupe::speech {
namespace {

using Kind = LiveEvent::Kind;

bool is_last(const LiveEvent& event) {
  return event.kind == Kind::done || event.kind == Kind::cleared;
}

}  // namespace

void TurnGate::add(LiveEvent event) {
  if (event.kind == Kind::text) confirm(event.turn);
  if (is_last(event) && in_doubt_.erase(event.turn) > 0) {
    std::erase_if(held_, [&](const LiveEvent& each) { return each.turn == event.turn; });
  } else {
    held_.push_back(std::move(event));
  }
}

std::vector<LiveEvent> TurnGate::take() {
  std::vector<LiveEvent> events;
  for (LiveEvent& event : std::exchange(held_, {})) {
    const std::int64_t turn = event.turn;
    if (!in_doubt_.empty() && turn >= *in_doubt_.begin()) {
      held_.push_back(std::move(event));
      continue;
    }
    if (event.kind == Kind::started) numbers_[turn] = next_number_++;
    event.turn = numbers_.at(turn);
    if (is_last(event)) numbers_.erase(turn);
    events.push_back(std::move(event));
  }
  return events;
}

}  // namespace troupe::speech
