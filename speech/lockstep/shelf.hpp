#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "troupe/error.hpp"

namespace troupe::speech {

/// Holds a bounded number of live streams between their segments. A stream keeps its place for as
/// long as its request holds the ticket for it, however long the caller is silent.
template <class Stream>
class Shelf {
 public:
  /// Counts among the places until it is destroyed, on the shelf or off it.
  struct Entry {
    std::shared_ptr<void> place;
    std::unique_ptr<Stream> stream;
  };

  explicit Shelf(int places) : places_(places) {}

  /// Throws an `Error` if all places are in use.
  Entry add(std::unique_ptr<Stream> stream) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(lying_, is_abandoned);
    if (place_.use_count() <= places_) return {place_, std::move(stream)};
    throw Error(ErrorCode::overloaded, "the model's cache has room for " + std::to_string(places_) +
                                           " live streams at once");
  }

  /// Returns the ticket.
  [[nodiscard]] std::shared_ptr<void> put(std::uint64_t id, Entry entry) {
    std::shared_ptr<void> ticket = std::make_shared<char>();
    const std::scoped_lock lock(mutex_);
    lying_.erase(id);
    lying_.emplace(id, Lying{std::move(entry), ticket});
    return ticket;
  }

  /// With no stream if it is not there.
  Entry take(std::uint64_t id) {
    const std::scoped_lock lock(mutex_);
    auto found = lying_.extract(id);
    return found ? std::move(found.mapped().entry) : Entry();
  }

  std::size_t places_in_use() const {
    const std::scoped_lock lock(mutex_);
    return place_.use_count() - 1 - std::ranges::count_if(lying_, is_abandoned);
  }

 private:
  struct Lying {
    Entry entry;
    std::weak_ptr<void> ticket;
  };

  static bool is_abandoned(const std::pair<const std::uint64_t, Lying>& each) {
    return each.second.ticket.expired();
  }

  int places_;
  mutable std::mutex mutex_;
  std::shared_ptr<void> place_ = std::make_shared<char>();
  std::map<std::uint64_t, Lying> lying_;
};

}  // namespace troupe::speech
