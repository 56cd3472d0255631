#include "actors/policy/fair_queue.hpp"

namespace troupe::actors {

using messages::Duration;

Claim FairQueue::Account::next(TimePoint now) const {
  const Claim first = claims.first(now);
  return was_overtaken ? first : claims.first_overdue(first.priority, now).value_or(first);
}

void FairQueue::enter(CallerId caller, TimePoint now) {
  forget_old_callers(now);
  const auto [entry, is_new] = accounts_.try_emplace(caller, config_);
  Account& account = entry->second;
  if (account.entries++ == 0 && !is_new) lingering_.erase(account.lingering);
}

void FairQueue::leave(CallerId caller, TimePoint now) {
  Account& account = accounts_.at(caller);
  if (--account.entries > 0) return;
  account.lingering = lingering_.emplace(lingering_.end(), caller, now + linger);
  forget_old_callers(now);
}

void FairQueue::forget_old_callers(TimePoint now) {
  while (lingering_.size() > most_lingering ||
         (!lingering_.empty() && lingering_.front().second <= now)) {
    accounts_.erase(lingering_.front().first);
    lingering_.pop_front();
  }
}

bool FairQueue::is_shared(TimePoint now) const {
  const bool one_lingers = !lingering_.empty() && lingering_.back().second > now;
  return accounts_.size() - lingering_.size() + (one_lingers ? 1 : 0) > 1;
}

void FairQueue::join_queue(CallerId caller, Account& account) {
  account.served = std::max(account.served, level_);
  account.rank = waiting_.emplace(account.served, ++joins_, caller).first;
}

void FairQueue::push(const Claim& claim) {
  Account& account = accounts_.at(claim.caller);
  if (account.claims.empty()) join_queue(claim.caller, account);
  account.claims.push(claim);
}

void FairQueue::erase(const Claim& claim) {
  Account& account = accounts_.at(claim.caller);
  if (account.claims.empty()) return;
  account.claims.erase(claim);
  if (account.claims.empty()) waiting_.erase(account.rank);
}

std::optional<Claim> FairQueue::first(TimePoint now, const MayHave& may_have) const {
  for (const auto& [served, joined, caller] : waiting_) {
    const Account& account = accounts_.at(caller);
    const Claim claim = account.next(now);
    if (account.held.places == 0 || may_have(account.held, claim)) return claim;
  }
  return std::nullopt;
}

void FairQueue::take(const Claim& claim, TimePoint now) {
  Account& account = accounts_.at(claim.caller);
  const auto callers = std::ssize(waiting_);
  account.was_overtaken = claim.segment != account.claims.first(now).segment;
  account.claims.erase(claim);
  waiting_.erase(account.rank);

  const Duration cost =
      std::max(Duration(1000), account.usual_cost > Duration() ? account.usual_cost : usual_cost_);
  level_ = std::max(level_, account.served);
  account.served = level_ + cost;
  if (!account.claims.empty()) return join_queue(claim.caller, account);
  // Otherwise a stream of callers with one request each could starve a steady caller.
  level_ += cost / callers;
}

Claim FairQueue::pop(TimePoint now) {
  const Claim claim = accounts_.at(std::get<2>(*waiting_.begin())).next(now);
  take(claim, now);
  return claim;
}

void FairQueue::note_cost(CallerId caller, Duration cost) {
  if (cost <= Duration()) return;
  for (Duration* usual : {&accounts_.at(caller).usual_cost, &usual_cost_}) {
    *usual = std::max(Duration(1), *usual == Duration() ? cost : (3 * *usual + cost) / 4);
  }
}

}  // namespace troupe::actors
