#pragma once

#include <exception>
#include <functional>
#include <mutex>
#include <optional>

#include "audio/live/turn_detector.hpp"
#include "speech/vad/family.hpp"

namespace troupe::speech {

/// Judges the frames of all streams that wait, in one batch. A frame takes some tens of
/// microseconds, far less than a wait for a turn on a device, so the batch runs on the thread of
/// whichever stream finds the model free. No call waits for another thread's batch.
class FrameBatcher {
 public:
  struct Member {
    std::unique_ptr<VadState> state;
    std::function<void()> ring;
    bool is_waiting = false;  ///< While it is, only the batcher may touch it.
    std::exception_ptr error;
  };

  explicit FrameBatcher(std::unique_ptr<VadModel> model) : model_(std::move(model)) {}

  const VadModel& model() const { return *model_; }
  void add(std::shared_ptr<Member> member);
  /// Whether its frames have been judged. If not, it will be rung, and must then ask again.
  bool try_to_judge(const Member& member);

 private:
  std::unique_ptr<VadModel> model_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<Member>> waiting_;
  bool is_running_ = false;
};

/// One stream's way to the batcher. Calls come one at a time.
class VadStream {
 public:
  /// `position` is that of its first sample. `ring` may be called from any thread.
  VadStream(std::shared_ptr<FrameBatcher> batcher, std::int64_t position,
            std::function<void()> ring);

  /// Do not push again until `take` has given the frames.
  void push(std::span<const float> samples);
  /// The frames that the last push completed. If they are not judged yet, `ring` will be called.
  std::optional<std::vector<audio::SpeechFrame>> take();

 private:
  void amplify_frame();

  std::shared_ptr<FrameBatcher> batcher_;
  std::shared_ptr<FrameBatcher::Member> member_;
  std::vector<float> frame_;  // Collects samples until they make a whole frame.
  float recent_peak_ = 0;
  std::int64_t judged_to_;
};

}  // namespace troupe::speech
