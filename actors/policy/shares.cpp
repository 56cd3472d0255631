#include "actors/policy/shares.hpp"

#include <utility>

namespace troupe::actors {

using messages::Duration;

void Shares::note_waiting(std::span<const CallerId> callers) {
  ++turns_;
  waiting_ = static_cast<int>(callers.size());
  least_ = Duration::max();
  for (const CallerId caller : callers) {
    const auto [entry, is_new] = accounts_.try_emplace(caller);
    Account& account = entry->second;
    const bool was_away = std::exchange(account.last_waited, turns_) != turns_ - 1;
    if (is_new || was_away) account.served = std::max(account.served, level_ - head_start_);
    least_ = std::min(least_, account.served);
  }
  level_ = std::max(level_, least_);
  if (accounts_.size() > callers.size() + most_remembered)
    std::erase_if(accounts_, [&](const auto& entry) { return entry.second.last_waited != turns_; });
}

void Shares::charge(CallerId caller, Duration time) {
  const auto found = accounts_.find(caller);
  if (found == accounts_.end()) return;
  found->second.served += time;
  // Otherwise a stream of new callers, each with its head start, could starve a steady caller.
  if (waiting_ > 1) level_ += time / waiting_;
}

}  // namespace troupe::actors
