#include "cli/job_window.hpp"

#include <algorithm>

namespace troupe::cli {

JobWindow::JobWindow(const State& state) {
  int places = 0;
  for (const ModelState& model : state.models) {
    for (const ReplicaState& replica : model.replicas) places += replica.batch_limit;
  }
  max_inputs_ = std::min(2 * places + 8, state.config.max_requests);
  max_bytes_ = places * bytes_per_place;
}

bool JobWindow::admits(const Input& input) const {
  // One pipe at a time: each holds a thread, and one writer may be feeding several in turn.
  if (!input.size && has_pipe_) return false;
  return inputs_ < max_inputs_ &&
         (inputs_ < max_long_inputs || bytes_ + input.size.value_or(0) <= max_bytes_);
}

void JobWindow::add(const Input& input) {
  ++inputs_;
  bytes_ += input.size.value_or(0);
  if (!input.size) has_pipe_ = true;
}

void JobWindow::remove(const Input& input) {
  --inputs_;
  bytes_ -= input.size.value_or(0);
  if (!input.size) has_pipe_ = false;
}

}  // namespace troupe::cli
