#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "troupe/model.hpp"

namespace troupe {

/// Where a sequence goes next. It may name any stage, so a retry is a step back.
enum class Need { prepare, dispatch, decode, finalize, preprocess, postprocess, nothing };

/// What one call did for one sequence.
struct Progress {
  Need next = Need::nothing;
  std::vector<Payload> outputs;
  std::optional<Error> error;  ///< Fails this sequence's request and no other.
  std::string finish_reason;   ///< If not empty, the latest goes into the request's ending,
  Figures figures;             ///< and these into its profile.
  /// How long the outputs last, if they are sound. See `Segmenter::playing_time`.
  std::chrono::nanoseconds plays_for{};
};

/// A model's state for one segment. It gives its cache memory back when it is destroyed, and
/// before it asks for `Need::preprocess` again. It can be destroyed on any thread, beside a turn of
/// other sequences, so its destructor must be quick and safe for that.
class Sequence {
 public:
  virtual ~Sequence() = default;

  /// Work off the device: a sequence's first step. It runs on a worker thread, beside other calls.
  virtual Progress preprocess() { return {Need::prepare}; }
  /// Work off the device between turns or after the last, also on a worker thread. Meanwhile the
  /// sequence keeps its place in the batch and its cache memory, so it may go back to any stage.
  /// Like a turn, it must return within `turn_limit`.
  virtual Progress postprocess() { return {Need::nothing}; }
  /// The cache memory to reserve before the sequence goes from `preprocess` to the device.
  virtual std::size_t cache_bytes() const { return 0; }
};

/// A loaded model that runs in short turns on a device.
class StagedModel : public Model {
 public:
  using Batch = std::span<Sequence* const>;

  /// Starts a sequence, on a worker thread. The model outlives its sequences.
  virtual std::unique_ptr<Sequence> open(Payload segment) = 0;

  // Each of these is one turn on the device and returns a `Progress` for every member, in order.
  // An exception fails the whole batch. A stage that is not overridden passes its members on.
  virtual std::vector<Progress> prepare(Batch batch) { return {batch.size(), {Need::dispatch}}; }
  virtual std::vector<Progress> prefill(Batch batch) { return {batch.size(), {Need::decode}}; }
  virtual std::vector<Progress> step(Batch batch) = 0;
  virtual std::vector<Progress> finalize(Batch batch) { return {batch.size(), {Need::nothing}}; }
};

}  // namespace troupe
