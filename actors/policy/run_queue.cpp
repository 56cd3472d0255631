#include "actors/policy/run_queue.hpp"

namespace troupe::actors {

void RunQueue::push(const Claim& claim, Way way, const std::string& key) {
  const auto kind = way == Way::serial
                        ? kinds_.end()
                        : kinds_.try_emplace({claim.caller, way, key}, config_).first;
  if (kind != kinds_.end()) kind->second.push(claim);
  by_caller_.try_emplace(claim.caller, config_).first->second.push(claim);
  tasks_[claim.segment.request] = {claim, kind};
}

void RunQueue::erase(messages::RequestId id) {
  const auto node = tasks_.extract(id);
  if (!node) return;
  const auto& [claim, kind] = node.mapped();
  const auto own = by_caller_.find(claim.caller);
  own->second.erase(claim);
  if (own->second.empty()) by_caller_.erase(own);
  if (kind == kinds_.end()) return;
  kind->second.erase(claim);
  if (kind->second.empty()) kinds_.erase(kind);
}

std::vector<Claim> RunQueue::first_of_each_caller(TimePoint now) const {
  std::vector<Claim> firsts;
  firsts.reserve(by_caller_.size());
  for (const auto& [caller, claims] : by_caller_) firsts.push_back(claims.first(now));
  return firsts;
}

std::optional<Claim> RunQueue::first(std::span<const CallerId> callers, TimePoint now) const {
  for (const CallerId caller : callers) {
    if (const auto own = by_caller_.find(caller); own != by_caller_.end())
      return own->second.first(now);
  }
  return std::nullopt;
}

std::vector<messages::RequestId> RunQueue::take_batch(const Claim& first,
                                                      std::span<const CallerId> callers, int most,
                                                      TimePoint now) {
  std::vector<messages::RequestId> batch{first.segment.request};
  const auto kind = tasks_.at(batch.front()).kind;
  if (kind == kinds_.end()) {
    erase(batch.front());
    return batch;
  }
  Kinds::key_type compatible = kind->first;
  erase(batch.front());
  for (const CallerId caller : callers) {
    std::get<0>(compatible) = caller;
    while (std::ssize(batch) < most) {
      const auto found = kinds_.find(compatible);
      if (found == kinds_.end()) break;
      erase(batch.emplace_back(found->second.first(now).segment.request));
    }
  }
  return batch;
}

}  // namespace troupe::actors
