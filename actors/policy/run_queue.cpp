#include "actors/policy/run_queue.hpp"

namespace troupe::actors {

void RunQueue::push(const Claim& claim, Way way, const std::string& key) {
  const auto kind =
      way == Way::serial ? kinds_.end() : kinds_.try_emplace({way, key}, config_).first;
  if (kind != kinds_.end()) kind->second.push(claim);
  all_.push(claim);
  tasks_[claim.segment.request] = {claim, kind};
}

void RunQueue::erase(messages::RequestId id) {
  const auto node = tasks_.extract(id);
  if (!node) return;
  const auto& [claim, kind] = node.mapped();
  all_.erase(claim);
  if (kind == kinds_.end()) return;
  kind->second.erase(claim);
  if (kind->second.empty()) kinds_.erase(kind);
}

std::vector<messages::RequestId> RunQueue::take_batch(int most, TimePoint now) {
  std::vector<messages::RequestId> batch{first(now).segment.request};
  const auto kind = tasks_.at(batch.front()).kind;
  if (kind != kinds_.end()) {
    ClaimQueue& compatible = kind->second;
    compatible.erase(tasks_.at(batch.front()).claim);
    while (std::ssize(batch) < most && !compatible.empty()) {
      const Claim next = compatible.first(now);
      compatible.erase(next);
      batch.push_back(next.segment.request);
    }
    if (compatible.empty()) kinds_.erase(kind);
  }
  for (const messages::RequestId id : batch) all_.erase(tasks_.extract(id).mapped().claim);
  return batch;
}

}  // namespace troupe::actors
