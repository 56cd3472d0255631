#pragma once

#include <thread>

#include "speech/vad/frame_batcher.hpp"
#include "troupe/models.hpp"

namespace troupe::speech {

/// The file of a detector. `model` is that file, a folder or a hub name that has it, or the
/// family's short name. Throws `Error`.
std::filesystem::path fetch_detector(const VadFamily& family, const std::string& model,
                                     const DownloadObserver& observer);

/// The speech detector that all live streams of an adapter share. Any thread may use it.
class SpeechDetector {
 public:
  /// The family's own model is loaded when a stream first needs it, and if that fails, the observer
  /// gets a notice and there is no model. Any other is loaded now, or else this throws an `Error`.
  SpeechDetector(VadFamily family, const std::string& model, DownloadObserver observer);

  /// Null if there is no model. While that is not known yet it gives nothing, and calls `ring` once
  /// it is.
  std::optional<std::shared_ptr<FrameBatcher>> batcher(std::function<void()> ring);

 private:
  std::shared_ptr<FrameBatcher> load(const std::string& model,
                                     const DownloadObserver& observer) const;
  void load_default(const std::stop_token& stop);

  VadFamily family_;
  DownloadObserver observer_;
  std::mutex mutex_;
  std::optional<std::shared_ptr<FrameBatcher>> batcher_;
  std::vector<std::function<void()>> rings_;
  std::jthread loader_;  // A download must not hold up a worker. It is last, so it stops first.
};

}  // namespace troupe::speech
