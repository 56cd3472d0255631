#include "audio/live/turn_detector.hpp"

#include <algorithm>
#include <string>

#include "troupe/error.hpp"

namespace troupe::audio {
namespace {

constexpr int samples_per_ms = speech_sample_rate / 1000;
constexpr int frame_samples = VoiceDetector::frame_samples;
constexpr int shortest_voice = 5 * frame_samples;  // A click shows in up to four frames.
// Faint words before a clear one join its turn, if they are this recent and this close together.
constexpr int longest_onset = 1200 * samples_per_ms;
constexpr int longest_gap_in_onset = 400 * samples_per_ms;

void check_range(const char* name, double value, int least, int most) {
  if (value >= least && value <= most) return;
  throw Error(ErrorCode::invalid_input, std::string(name) + " must be from " +
                                            std::to_string(least) + " to " + std::to_string(most));
}

}  // namespace

void TurnDetector::configure(TurnSettings settings) {
  check_range("threshold", settings.threshold, 0, 1);
  check_range("prefix_padding_ms", settings.prefix_padding_ms, 0, 5000);
  check_range("silence_duration_ms", settings.silence_duration_ms, 0, 10'000);
  check_range("longest_piece_ms", settings.longest_piece_ms, 10'000, 30'000);
  settings_ = settings;
}

std::vector<TurnEvent> TurnDetector::push(std::span<const float> samples) {
  Events events;
  while (!samples.empty()) {
    if (!in_turn_ && !settings_.follows_voice) start(held_.start, events);
    const auto part = samples.first(std::min(samples.size(), frame_samples - frame_.size()));
    samples = samples.subspan(part.size());
    frame_.insert(frame_.end(), part.begin(), part.end());
    held_.samples.insert(held_.samples.end(), part.begin(), part.end());
    if (frame_.size() == frame_samples) end_frame(events);
  }
  return events;
}

void TurnDetector::end_frame(Events& events) {
  voice_.push(frame_);
  frame_.clear();
  while (const auto verdict = voice_.next_verdict(settings_.threshold, in_turn_))
    follow(*verdict, events);

  const auto length = static_cast<int>(held_.samples.size());
  if (!in_turn_) {
    drop_before(position() - VoiceDetector::longest_delay - longest_onset -
                settings_.prefix_padding_ms * samples_per_ms);
  } else if (length + frame_samples > settings_.longest_piece_ms * samples_per_ms) {
    auto [first, rest] = cut_within(held_, {length / 2, length * 5 / 6});
    events.push_back({TurnEvent::Kind::cut, std::move(first)});
    held_ = std::move(rest);
  }
}

void TurnDetector::follow(VoiceDetector::Verdict verdict, Events& events) {
  // What came before a commit starts no new turn.
  const bool counts = verdict.is_voice && verdict.end > held_.start;
  voice_samples_ = counts ? voice_samples_ + frame_samples : 0;
  clear_samples_ = counts && verdict.is_clear ? clear_samples_ + frame_samples : 0;
  if (voice_samples_ >= shortest_voice) {
    if (verdict.end - voice_samples_ - voice_end_ > longest_gap_in_onset)
      onset_ = verdict.end - voice_samples_;
    voice_end_ = verdict.end;
    if (!in_turn_ && clear_samples_ >= shortest_voice)
      start(std::max(onset_, verdict.end - longest_onset) -
                settings_.prefix_padding_ms * samples_per_ms,
            events);
  } else if (in_turn_ && settings_.follows_voice && !counts) {
    const std::int64_t end = voice_end_ + settings_.silence_duration_ms * samples_per_ms;
    // A turn that began without a voice may have been silent for much longer.
    if (verdict.end >= end) stop(std::max(end, verdict.end - shortest_voice), events);
  }
}

std::vector<TurnEvent> TurnDetector::commit() {
  Events events;
  const bool may_be_voice = voice_.undecided() || voice_samples_ > 0;
  if (!in_turn_ && may_be_voice && !held_.samples.empty()) start(held_.start, events);
  if (in_turn_) stop(position(), events);
  clear();
  return events;
}

void TurnDetector::clear() {
  drop_before(position());
  in_turn_ = false;
  voice_samples_ = clear_samples_ = 0;
}

void TurnDetector::start(std::int64_t at, Events& events) {
  drop_before(at);
  events.push_back({TurnEvent::Kind::started, {.start = held_.start}});
  in_turn_ = true;
}

void TurnDetector::stop(std::int64_t at, Events& events) {
  const auto end = held_.samples.begin() + std::max<std::int64_t>(0, at - held_.start);
  events.push_back({TurnEvent::Kind::stopped, {held_.start, {held_.samples.begin(), end}}});
  drop_before(at);
  held_.samples.shrink_to_fit();
  in_turn_ = false;
}

void TurnDetector::drop_before(std::int64_t sample) {
  if (sample <= held_.start) return;
  held_.samples.erase(held_.samples.begin(), held_.samples.begin() + (sample - held_.start));
  held_.start = sample;
}

}  // namespace troupe::audio
