#pragma once

#include <unordered_map>

#include "actors/policy/order.hpp"

namespace troupe::actors {

/// The tasks that are ready to run on one model, and which of them go together.
class RunQueue {
 public:
  explicit RunQueue(const SchedulingConfig& config) : config_(config), all_(config) {}

  bool empty() const { return all_.empty(); }
  std::size_t size() const { return tasks_.size(); }
  void push(const Claim& claim, Way way, const std::string& key);
  /// Does nothing if it is not there.
  void erase(messages::RequestId id);
  /// The queue must not be empty.
  Claim first(TimePoint now) const { return all_.first(now); }
  /// Takes the first, and the next that are compatible with it. Those passed over keep their order.
  std::vector<messages::RequestId> take_batch(int most, TimePoint now);

 private:
  using Kinds = std::map<std::pair<Way, std::string>, ClaimQueue>;

  struct Task {
    Claim claim;
    Kinds::iterator kind;  // The end, for one that runs alone.
  };

  const SchedulingConfig& config_;
  ClaimQueue all_;
  Kinds kinds_;
  std::unordered_map<messages::RequestId, Task> tasks_;
};

}  // namespace troupe::actors
