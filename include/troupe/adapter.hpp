#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "troupe/request.hpp"
#include "troupe/staged_model.hpp"

namespace troupe {

/// Cuts one request's input into segments and joins their outputs into its reply. Calls come one
/// at a time, on worker threads. An exception fails that request.
class Segmenter {
 public:
  enum class Then {
    cut_again,
    await_outputs,  ///< The next cut depends on the outputs of all segments so far.
    end_of_input,
  };

  struct Cut {
    std::optional<Payload> segment;  ///< None if this stretch of input holds nothing to run.
    Then then = Then::end_of_input;
  };

  virtual ~Segmenter() = default;

  virtual Cut cut() = 0;
  /// Takes the segments' outputs in the order of the input, and returns data for the caller.
  virtual std::vector<Payload> join(Payload output) = 0;
  /// Returns the last data, once every segment has been joined.
  virtual std::vector<Payload> finish() = 0;
};

/// Puts one kind of model into a runtime.
class Adapter {
 public:
  virtual ~Adapter() = default;

  /// Checks a request's payload, quickly and on the submitting thread; throws `Error` to refuse.
  virtual std::unique_ptr<Segmenter> open(Payload payload) = 0;
  /// Loads a model, on a thread of its own; it may take long.
  virtual std::shared_ptr<StagedModel> load(const std::string& model) = 0;
};

}  // namespace troupe
