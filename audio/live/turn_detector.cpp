#include "audio/live/turn_detector.hpp"

#include <algorithm>
#include <cmath>
#include <string>

#include "troupe/error.hpp"

namespace troupe::audio {
namespace {

constexpr int samples_per_ms = speech_sample_rate / 1000;
constexpr int loudness_frame = VoiceDetector::frame_samples;
constexpr int shortest_voice = 5 * loudness_frame;  // A click shows in up to four frames.
// Faint words before a clear one join its turn, if they are this recent and this close together.
constexpr int longest_onset = 1200 * samples_per_ms;
constexpr int longest_gap_in_onset = 400 * samples_per_ms;

// A detector's frames count by how far their log odds exceed the threshold's. At the default, three
// frames of 75% may be a word. Barks and cries get there too, but seldom to the six frames of 98%
// that nearly all speech has in its first quarter of a second.
constexpr float least_evidence = 3;
constexpr float sure_evidence = 24;
/// A voice goes on while it is no more than this below the threshold, as Silero's makers advise.
constexpr float hysteresis = 0.15F;

float log_odds(float probability) {
  const float limited = std::clamp(probability, 1e-4F, 1 - 1e-4F);
  return std::log(limited / (1 - limited));
}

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
    const auto part = samples.first(std::min(samples.size(), loudness_frame - frame_.size()));
    samples = samples.subspan(part.size());
    hold(part, events);
    frame_.insert(frame_.end(), part.begin(), part.end());
    if (frame_.size() < loudness_frame) break;
    voice_.push(frame_);
    frame_.clear();
    while (const auto verdict = voice_.next_verdict(settings_.threshold, in_turn_))
      follow(*verdict, events);
    limit_held(loudness_frame, events);
  }
  return events;
}

std::vector<TurnEvent> TurnDetector::push(std::span<const float> samples,
                                          std::span<const SpeechFrame> frames) {
  Events events;
  goes_by_loudness_ = false;
  for (const SpeechFrame& frame : frames) {
    const auto part = samples.first(frame.end - position());
    samples = samples.subspan(part.size());
    hold(part, events);
    follow(frame, events);
    limit_held(static_cast<int>(frame.end - frame.start), events);
  }
  hold(samples, events);
  return events;
}

void TurnDetector::hold(std::span<const float> samples, Events& events) {
  if (!in_turn_ && !settings_.follows_voice && !samples.empty()) start(held_.start, events);
  held_.samples.insert(held_.samples.end(), samples.begin(), samples.end());
}

void TurnDetector::limit_held(int frame_samples, Events& events) {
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
  voice_samples_ = counts ? voice_samples_ + loudness_frame : 0;
  clear_samples_ = counts && verdict.is_clear ? clear_samples_ + loudness_frame : 0;
  if (!counts) return stop_if_silent(verdict.end, events);
  if (voice_samples_ < shortest_voice) return;
  note_voice(verdict.end - voice_samples_, verdict.end);
  if (!in_turn_ && clear_samples_ >= shortest_voice) start_with_voice(events);
}

void TurnDetector::follow(const SpeechFrame& frame, Events& events) {
  const float threshold = settings_.threshold;
  evidence_ = std::clamp(evidence_ + log_odds(frame.probability) - log_odds(threshold), 0.0F,
                         sure_evidence);
  if (frame.probability < std::max(threshold / 2, threshold - hysteresis))
    return stop_if_silent(frame.end, events);
  note_voice(frame.start, frame.end);
  // At a threshold of 0 all sound is speech, even that which gives no evidence.
  if (!in_turn_ && (threshold == 0 || evidence_ >= least_evidence)) {
    start_with_voice(events);
    events.back().kind = TurnEvent::Kind::started_in_doubt;
    is_in_doubt_ = true;
  }
  if (is_in_doubt() && (threshold == 0 || evidence_ == sure_evidence)) {
    events.push_back({TurnEvent::Kind::confirmed, {.start = position()}});
    is_in_doubt_ = false;
  }
}

void TurnDetector::note_voice(std::int64_t start, std::int64_t end) {
  if (start - voice_end_ > longest_gap_in_onset) onset_ = start;
  voice_end_ = end;
}

void TurnDetector::start_with_voice(Events& events) {
  start(std::max(onset_, voice_end_ - longest_onset) - settings_.prefix_padding_ms * samples_per_ms,
        events);
}

void TurnDetector::stop_if_silent(std::int64_t now, Events& events) {
  const std::int64_t end = voice_end_ + settings_.silence_duration_ms * samples_per_ms;
  // A turn that began without a voice may have been silent for much longer.
  if (in_turn_ && settings_.follows_voice && now >= end)
    stop(std::max(end, now - shortest_voice), events);
}

std::vector<TurnEvent> TurnDetector::commit() {
  Events events;
  const bool may_be_voice =
      goes_by_loudness_ ? voice_.undecided() || voice_samples_ > 0 : evidence_ > 0;
  if (!in_turn_ && may_be_voice && !held_.samples.empty()) {
    start(held_.start, events);
    if (!goes_by_loudness_) events.back().kind = TurnEvent::Kind::started_in_doubt;
  }
  if (in_turn_) stop(position(), events);
  clear();
  return events;
}

void TurnDetector::clear() {
  drop_before(position());
  in_turn_ = false;
  voice_samples_ = clear_samples_ = 0;
  evidence_ = 0;
}

void TurnDetector::start(std::int64_t at, Events& events) {
  drop_before(at);
  events.push_back({TurnEvent::Kind::started, {.start = held_.start}});
  in_turn_ = true;
  is_in_doubt_ = false;
}

void TurnDetector::stop(std::int64_t at, Events& events) {
  const auto end = held_.samples.begin() + std::max<std::int64_t>(0, at - held_.start);
  events.push_back({TurnEvent::Kind::stopped, {held_.start, {held_.samples.begin(), end}}});
  drop_before(at);
  held_.samples.shrink_to_fit();
  evidence_ = 0;
  in_turn_ = false;
}

void TurnDetector::drop_before(std::int64_t sample) {
  if (sample <= held_.start) return;
  held_.samples.erase(held_.samples.begin(), held_.samples.begin() + (sample - held_.start));
  held_.start = sample;
}

}  // namespace troupe::audio
