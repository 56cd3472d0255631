#pragma once

#include <functional>
#include <future>
#include <memory>
#include <string>

#include "troupe/adapter.hpp"
#include "troupe/config.hpp"
#include "troupe/request.hpp"

namespace troupe {

/// Runs requests on shared models. All members may be called from any thread.
class Runtime {
 public:
  /// Throws `Error` if a value in `config` is out of range.
  explicit Runtime(const RuntimeConfig& config = {});
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  /// Serves requests of `kind` with `adapter`. Throws `Error` if the kind has one already.
  void add_adapter(const std::string& kind, std::shared_ptr<Adapter> adapter);

  /// Loads a model ahead of its first request. The future holds an `Error` if that fails.
  std::future<void> load(const std::string& kind, const std::string& model);

  /// Returns at once. Throws `Error` for an unknown kind, a payload that the adapter refuses, or
  /// a stopped runtime; any later failure is in the request's ending.
  /// `on_ready` is called on a runtime thread whenever a chunk has become readable. It must
  /// neither block nor throw: let it wake whoever calls `Handle::try_next`.
  Handle submit(Request request, std::function<void()> on_ready = {});

  /// Ends every live request with `ErrorCode::stopped` and returns when they all have ended.
  void stop();

 private:
  struct System;
  std::unique_ptr<System> system_;
};

}  // namespace troupe
