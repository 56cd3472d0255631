#include "cli/job_window.hpp"

namespace troupe::cli {

bool JobWindow::admits(const Input& input) const {
  // Waiting for a pipe takes a worker thread, and one writer may be feeding several in turn.
  if (!input.size && has_pipe_) return false;
  return inputs_ < max_inputs_ &&
         (inputs_ < max_long_inputs || bytes_ + input.size.value_or(0) <= max_bytes);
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
