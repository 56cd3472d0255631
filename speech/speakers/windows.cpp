#include "speech/speakers/windows.hpp"

#include <algorithm>

namespace troupe::speech {
namespace {

constexpr int frames_between_windows = 296;
constexpr std::ptrdiff_t window_length = SpeakerWindow::length;

}  // namespace

std::size_t WindowCutter::read(std::span<float> samples) {
  if (has_ended_ || samples.empty()) return 0;
  constexpr int step = SpeakerActivity::frame_step;
  const std::size_t count = source_->read(samples);
  held_.insert(held_.end(), samples.data(), samples.data() + count);
  const auto samples_beyond_window = [&] { return std::ssize(held_) - window_length; };
  if (owned_until_ == 0 && samples_beyond_window() > 0) add_window(0, false);
  while (samples_beyond_window() > frames_between_windows * step)
    add_window(frames_between_windows, false);
  has_ended_ = count == 0;
  if (has_ended_ && !held_.empty())
    add_window(std::max(0, static_cast<int>(samples_beyond_window() + step - 1) / step), true);
  return count;
}

double WindowCutter::seconds_read() const {
  return static_cast<double>(first_frame_ * SpeakerActivity::frame_step + std::ssize(held_)) /
         speech_sample_rate;
}

void WindowCutter::add_window(int frames_on, bool is_last) {
  held_.erase(held_.begin(), held_.begin() + frames_on * SpeakerActivity::frame_step);
  first_frame_ += frames_on;
  const WindowPlace place{
      first_frame_, static_cast<int>(owned_until_ - first_frame_),
      is_last ? SpeakerActivity::frames : (SpeakerActivity::frames + frames_between_windows) / 2};
  owned_until_ = first_frame_ + place.own_end;
  windows_.push_back(
      {place, {held_.begin(), held_.begin() + std::min(std::ssize(held_), window_length)}});
}

}  // namespace troupe::speech
