#include "server/allowance.hpp"

#include <algorithm>
#include <numeric>

namespace troupe::server {

Allowance::Allowance(std::size_t limit, std::size_t holders)
    : limit_(limit), own_part_(std::max<std::size_t>(1, limit / 2 / holders)), used_(holders) {}

std::size_t Allowance::most_for_one() const {
  return limit_ - std::min(limit_ / 2, own_part_ * (used_.size() - 1));
}

std::size_t Allowance::used() const {
  const std::scoped_lock lock(mutex_);
  return std::reduce(used_.begin(), used_.end());
}

std::size_t Allowance::used_by(Holder holder) const {
  const std::scoped_lock lock(mutex_);
  return used_.at(holder);
}

bool Allowance::fits(Holder holder, std::size_t amount) const {
  const std::size_t free = limit_ - std::reduce(used_.begin(), used_.end());
  if (amount > free) return false;
  if (used_.at(holder) + amount <= own_part_) return true;
  std::size_t kept_for_others = 0;
  for (Holder other = 0; other < used_.size(); ++other) {
    if (other != holder) kept_for_others += own_part_ - std::min(own_part_, used_[other]);
  }
  // Each part is at least 1, so with very many holders the parts could add up to more than half.
  return std::min(kept_for_others, limit_ / 2) <= free - amount;
}

bool Allowance::has_room(Holder holder, std::size_t amount) const {
  const std::scoped_lock lock(mutex_);
  return fits(holder, amount);
}

bool Allowance::take(Holder holder, std::size_t amount) {
  const std::scoped_lock lock(mutex_);
  if (!fits(holder, amount)) return false;
  used_.at(holder) += amount;
  return true;
}

void Allowance::give_back(Holder holder, std::size_t amount) {
  const std::scoped_lock lock(mutex_);
  used_[holder] -= amount;
}

}  // namespace troupe::server
