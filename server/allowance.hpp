#pragma once

#include <cstddef>
#include <mutex>
#include <vector>

namespace troupe::server {

/// A key's number among those that share the server's limits, from 0. Callers with no key count
/// together as one more.
using Holder = std::size_t;

/// A limit that several holders share, and that none can use up for the others. Half of it is kept
/// for them in equal parts, and the other half goes to whoever comes first. A lone holder may have
/// all. It is safe on any thread.
class Allowance {
 public:
  Allowance(std::size_t limit, std::size_t holders);

  std::size_t limit() const { return limit_; }
  /// What a holder can have while the others have nothing.
  std::size_t most_for_one() const;
  std::size_t used() const;
  std::size_t used_by(Holder holder) const;

  bool has_room(Holder holder, std::size_t amount) const;
  /// Returns false, and takes nothing, if there is no room.
  bool take(Holder holder, std::size_t amount = 1);
  void give_back(Holder holder, std::size_t amount = 1);

 private:
  bool fits(Holder holder, std::size_t amount) const;

  std::size_t limit_;
  std::size_t own_part_;
  mutable std::mutex mutex_;
  std::vector<std::size_t> used_;
};

}  // namespace troupe::server
