#pragma once

#include <cstdint>

#include "cli/inputs.hpp"
#include "troupe/state.hpp"

namespace troupe::cli {

/// Decides how many inputs are in the runtime at once. It takes many short ones to fill a batch. A
/// long one fills a batch alone, so running more of those would only make each finish later.
class JobWindow {
 public:
  /// Beyond this many bytes for each place in a batch, only `max_long_inputs` run.
  static constexpr std::uintmax_t bytes_per_place = 1'000'000;
  static constexpr int max_long_inputs = 3;

  /// It is sized for the batch limits of all the replicas in `state` together.
  explicit JobWindow(const State& state);

  bool admits(const Input& input) const;
  void add(const Input& input);
  void remove(const Input& input);

 private:
  int max_inputs_ = 0;
  std::uintmax_t max_bytes_ = 0;
  int inputs_ = 0;
  std::uintmax_t bytes_ = 0;
  bool has_pipe_ = false;
};

}  // namespace troupe::cli
