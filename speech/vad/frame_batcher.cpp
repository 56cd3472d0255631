#include "speech/vad/frame_batcher.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace troupe::speech {
namespace {

// A detector misses words from a quiet microphone, so sound is raised towards this peak.
constexpr float wanted_peak = 0.25F;
constexpr float most_gain = 16;
constexpr float peak_decay = 0.995F;  // For each frame, which is about 1.4 dB a second.

}  // namespace

void FrameBatcher::add(std::shared_ptr<Member> member) {
  const std::scoped_lock lock(mutex_);
  waiting_.push_back(std::move(member));
  waiting_.back()->is_waiting = true;
}

bool FrameBatcher::try_to_judge(const Member& member) {
  std::unique_lock lock(mutex_);
  if (!member.is_waiting || is_running_) return !member.is_waiting;
  const auto batch = std::exchange(waiting_, {});
  is_running_ = true;
  lock.unlock();

  std::exception_ptr error;
  try {
    std::vector<VadState*> states(batch.size());
    std::ranges::transform(batch, states.begin(), [](auto& each) { return each->state.get(); });
    model_->judge(states);
  } catch (...) {
    error = std::current_exception();
  }

  lock.lock();
  is_running_ = false;
  for (const auto& each : batch) {
    each->is_waiting = false;
    each->error = error;
  }
  // Any of those that came meanwhile may have ended or paused, so all are asked to run the next.
  const auto later = waiting_;
  lock.unlock();
  for (const auto* members : {&batch, &later}) {
    for (const auto& each : *members) {
      if (each.get() != &member) each->ring();
    }
  }
  return true;
}

VadStream::VadStream(std::shared_ptr<FrameBatcher> batcher, std::int64_t position,
                     std::function<void()> ring)
    : batcher_(std::move(batcher)),
      member_(std::make_shared<FrameBatcher::Member>(
          FrameBatcher::Member{batcher_->model().open(), std::move(ring)})),
      judged_to_(position) {}

void VadStream::push(std::span<const float> samples) {
  const std::size_t frame_samples = batcher_->model().frame_samples();
  const bool completes_frame = frame_.size() + samples.size() >= frame_samples;
  while (!samples.empty()) {
    const auto part = samples.first(std::min(samples.size(), frame_samples - frame_.size()));
    samples = samples.subspan(part.size());
    frame_.insert(frame_.end(), part.begin(), part.end());
    if (frame_.size() < frame_samples) break;
    amplify_frame();
    member_->state->push(frame_);
    frame_.clear();
  }
  if (completes_frame) batcher_->add(member_);
}

void VadStream::amplify_frame() {
  // A model's state would never recover from sums that are not finite, so samples are limited.
  for (float& sample : frame_) sample = std::clamp(sample, -1.0F, 1.0F);
  recent_peak_ = std::max(wanted_peak / most_gain, peak_decay * recent_peak_);
  for (const float sample : frame_) recent_peak_ = std::max(recent_peak_, std::abs(sample));
  const float gain = std::max(1.0F, wanted_peak / recent_peak_);
  for (float& sample : frame_) sample *= gain;
}

std::optional<std::vector<audio::SpeechFrame>> VadStream::take() {
  if (!batcher_->try_to_judge(*member_)) return std::nullopt;
  if (member_->error) std::rethrow_exception(member_->error);
  std::vector<audio::SpeechFrame> frames;
  for (const float probability : member_->state->take_probabilities()) {
    const std::int64_t end = judged_to_ + batcher_->model().frame_samples();
    frames.push_back({std::exchange(judged_to_, end), end, probability});
  }
  return frames;
}

}  // namespace troupe::speech
