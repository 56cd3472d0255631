#pragma once

#include <span>
#include <unordered_map>

#include "actors/policy/order.hpp"

namespace troupe::actors {

/// The tasks that are ready to run on one model, and which of them go together.
class RunQueue {
 public:
  explicit RunQueue(const SchedulingConfig& config) : config_(config) {}

  bool empty() const { return tasks_.empty(); }
  std::size_t size() const { return tasks_.size(); }
  void push(const Claim& claim, Way way, const std::string& key);
  /// Does nothing if it is not there.
  void erase(messages::RequestId id);
  std::vector<Claim> first_of_each_caller(TimePoint now) const;
  /// That of the first of `callers` that has a task.
  std::optional<Claim> first(std::span<const CallerId> callers, TimePoint now) const;
  /// Takes `first`, and the next that are compatible with it, from one of `callers` after another.
  /// Those passed over keep their order.
  std::vector<messages::RequestId> take_batch(const Claim& first, std::span<const CallerId> callers,
                                              int most, TimePoint now);

 private:
  using Kinds = std::map<std::tuple<CallerId, Way, std::string>, ClaimQueue>;

  struct Task {
    Claim claim;
    Kinds::iterator kind;  // The end, for one that runs alone.
  };

  const SchedulingConfig& config_;
  std::map<CallerId, ClaimQueue> by_caller_;
  Kinds kinds_;
  std::unordered_map<messages::RequestId, Task> tasks_;
};

}  // namespace troupe::actors
