#pragma once

#include <functional>
#include <memory>
#include <string>

namespace troupe::cli {

/// Writes to standard error on a thread of its own, so that a full pipe holds up no request.
class BackgroundLog {
 public:
  BackgroundLog();
  /// Waits up to a second for the remaining lines to be written.
  ~BackgroundLog();

  /// Takes lines with no newline, from any thread, for as long as the log lives.
  std::function<void(const std::string&)> writer(std::string prefix = {});

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace troupe::cli
