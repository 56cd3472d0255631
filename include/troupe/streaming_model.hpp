#pragma once

#include <cstddef>

#include "troupe/staged_model.hpp"

namespace troupe {

/// A staged model that keeps a request's state between segments that stay (`Cut::stays`).
///
/// To learn that a request has gone, put a `shared_ptr` in each segment's last output, have the
/// segmenter hold the latest, and keep a `weak_ptr` with the state. A codec need not carry it: a
/// node holds such a request's latest output until the request ends.
class StreamingModel : public StagedModel {
 public:
  /// The cache that this state takes, beyond `Limits::cache_bytes`. It is for the state report, is
  /// asked beside other calls, and must be quick.
  virtual std::size_t kept_cache_bytes() const = 0;
};

}  // namespace troupe
