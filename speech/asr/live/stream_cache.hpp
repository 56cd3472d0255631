#pragma once

#include <algorithm>
#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>

#include "troupe/error.hpp"

namespace troupe::speech {

/// Holds a bounded number of live streams between their segments. A stream keeps its place for as
/// long as its request holds the ticket for it, however long the caller is silent, unless that
/// caller has more than its share and another needs the place.
template <class Stream>
class StreamCache {
 public:
  /// Counts among the places until it is destroyed, also while it has been taken out.
  struct Entry {
    std::shared_ptr<const std::string> caller;
    std::unique_ptr<Stream> stream;
  };

  explicit StreamCache(int places) : limit_(places) {}

  /// If all places are in use, it takes one from a caller that has at least two more than this one,
  /// or else throws an `Error`.
  Entry add(const std::string& caller, std::unique_ptr<Stream> stream) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(kept_, is_abandoned);
    std::erase_if(places_, [](const auto& place) { return place.expired(); });
    if (std::ssize(places_) >= limit_ && !make_room_for(caller)) {
      throw Error(ErrorCode::overloaded, "the model's cache has room for " +
                                             std::to_string(limit_) + " live streams at once");
    }
    Entry entry{std::make_shared<const std::string>(caller), std::move(stream)};
    places_.push_back(entry.caller);
    return entry;
  }

  /// Keeps a stream until its next segment. Returns the ticket that holds its place.
  [[nodiscard]] std::shared_ptr<void> put(std::uint64_t id, Entry entry) {
    std::shared_ptr<void> ticket = std::make_shared<char>();
    const std::scoped_lock lock(mutex_);
    kept_.erase(id);
    kept_.emplace(id, Kept{std::move(entry), ticket, ++puts_});
    return ticket;
  }

  /// Takes a stream out for its next segment. The entry has no stream if that is not in the cache.
  Entry take(std::uint64_t id) {
    const std::scoped_lock lock(mutex_);
    auto found = kept_.extract(id);
    return found ? std::move(found.mapped().entry) : Entry();
  }

  std::size_t places_in_use() const {
    const std::scoped_lock lock(mutex_);
    return std::ranges::count_if(places_, [](const auto& place) { return !place.expired(); }) -
           std::ranges::count_if(kept_, is_abandoned);
  }

 private:
  struct Kept {
    Entry entry;
    std::weak_ptr<void> ticket;
    std::int64_t put_number;
  };

  static bool is_abandoned(const std::pair<const std::uint64_t, Kept>& each) {
    return each.second.ticket.expired();
  }

  /// Drops the stream that has waited longest, of the caller that has the most.
  bool make_room_for(const std::string& caller) {
    std::map<std::string, int> held;
    for (const auto& place : places_) {
      if (const auto holder = place.lock()) ++held[*holder];
    }
    const auto given_up = std::ranges::max_element(kept_, {}, [&](const auto& each) {
      return std::pair(held[*each.second.entry.caller], -each.second.put_number);
    });
    if (given_up == kept_.end() || held[*given_up->second.entry.caller] < held[caller] + 2)
      return false;
    kept_.erase(given_up);
    return true;
  }

  int limit_;
  mutable std::mutex mutex_;
  std::list<std::weak_ptr<const std::string>> places_;  // Each is an entry's caller.
  std::map<std::uint64_t, Kept> kept_;
  std::int64_t puts_ = 0;
};

}  // namespace troupe::speech
