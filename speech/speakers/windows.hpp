#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "speech/speakers/tasks.hpp"
#include "troupe/audio_source.hpp"

namespace troupe::speech {

inline constexpr double seconds_in_frame =
    static_cast<double>(SpeakerActivity::frame_step) / speech_sample_rate;

/// Where a window lies. Windows start on whole frames, so all of them share one grid of frames.
struct WindowPlace {
  std::int64_t first_frame = 0;
  /// Windows overlap, and each moment is the own of one of them. These count from `first_frame`.
  int own_begin = 0;
  int own_end = SpeakerActivity::frames;
};

struct RecordingWindow {
  WindowPlace place;
  std::vector<float> samples;  ///< Fewer than a window's only if that is the whole recording.
};

/// Passes a recording on to whoever reads it, and cuts what has been read into windows that overlap
/// by half. The last one ends with the recording. So the sound is decoded once, and may be a pipe.
class WindowCutter final : public AudioSource {
 public:
  explicit WindowCutter(std::shared_ptr<AudioSource> source) : source_(std::move(source)) {}

  std::size_t read(std::span<float> samples) override;
  std::optional<double> expected_seconds() const override { return source_->expected_seconds(); }
  std::vector<std::string> warnings() const override { return source_->warnings(); }

  /// The windows that have become complete since the last call.
  std::vector<RecordingWindow> take_windows() { return std::exchange(windows_, {}); }
  bool has_ended() const { return has_ended_; }
  double seconds_read() const;

 private:
  void add_window(int frames_on, bool is_last);

  std::shared_ptr<AudioSource> source_;
  bool has_ended_ = false;
  std::vector<float> held_;       // From the start of the latest window on.
  std::int64_t first_frame_ = 0;  // Of that window.
  std::int64_t owned_until_ = 0;  // 0 before the first window.
  std::vector<RecordingWindow> windows_;
};

}  // namespace troupe::speech
