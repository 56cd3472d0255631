#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "troupe/request.hpp"

namespace troupe {

/// What a workflow does next for one segment. A step with no children, or no `then`, is the last.
struct WorkflowStep {
  static constexpr std::size_t most_children = 64;  ///< In one step.
  static constexpr int most_steps = 1024;           ///< For one segment.
  static constexpr int most_depth = 4;              ///< Of workflows within one another.

  /// They run side by side, with their parent's caller and priority, and within its deadline.
  std::vector<Request> children;
  /// Gets the children's replies, in their order, once all have succeeded. Without it, their data
  /// are the segment's outputs.
  std::function<WorkflowStep(std::vector<Reply> replies)> then;
  /// Called instead when a child fails or is refused; the others are cancelled. It may throw an
  /// error of its own, or go on another way. Without it, the parent fails with the child's error.
  std::function<WorkflowStep(std::size_t child, const Error& error)> on_failure;
  /// The segment's outputs. Only a step with no children may have them.
  std::vector<Payload> outputs;
};

/// Serves a segment with child requests instead of a model, and returns its first step. It and the
/// steps' functions run on worker threads, beside those of other segments and the segmenter. An
/// exception fails the request.
using Workflow = std::function<WorkflowStep(Payload segment)>;

}  // namespace troupe
