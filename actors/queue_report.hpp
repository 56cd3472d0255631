#pragma once

#include "messages/values.hpp"

namespace troupe::actors {

/// A queue's running totals, and how it adds itself to a state report.
struct QueueTotals {
  int peak_waiting = 0;
  std::int64_t submitted = 0;
  std::int64_t completed = 0;
  std::int64_t turns = 0;

  void note_arrival(std::size_t waiting) {
    ++submitted;
    peak_waiting = std::max(peak_waiting, static_cast<int>(waiting));
  }

  void add_to(QueueState& queue) const {
    queue.peak_waiting = std::max(queue.peak_waiting, peak_waiting);
    queue.total_submitted += submitted;
    queue.total_completed += completed;
    queue.total_turns += turns;
  }
};

inline void list_member(QueueState& queue, const messages::Submission& submission, bool running) {
  ++(running ? queue.running_count : queue.waiting_count);
  auto& ids = running ? queue.running_request_ids : queue.waiting_request_ids;
  if (ids.size() < QueueState::listed) ids.push_back(submission.channel->context().request_id);
}

}  // namespace troupe::actors
