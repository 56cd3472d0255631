#include "speech/asr/live/listener.hpp"

#include <algorithm>
#include <utility>

#include "speech/asr/live/turn_gate.hpp"
#include "speech/asr/options.hpp"

namespace troupe::speech {
namespace {

using audio::TurnEvent;
using Kind = LiveEvent::Kind;

/// Beyond this, sound waits in its queue, which holds its sender back.
constexpr std::int64_t longest_backlog = audio::samples_in(30);
/// So that one stream that has fallen behind does not keep a worker from the others.
constexpr int most_parts_at_once = 16;

class Listener final : public LiveSegmenter {
 public:
  Listener(LiveTranscription live, MakeTurnReader make_reader,
           std::shared_ptr<SpeechDetector> detector)
      : audio_(std::move(live.audio)),
        make_reader_(std::move(make_reader)),
        detector_(std::move(detector)) {
    configure(std::move(live.options));
  }

  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener() override {
    audio_->on_input({});
    audio_->close();
  }

  void on_input(std::function<void()> ring) override {
    ring_ = ring;
    audio_->on_input(std::move(ring));
  }

  void end_input() override { audio_->close(); }

  Heard hear() override {
    for (int parts = 0; reader_->backlog() < longest_backlog; ++parts) {
      if (parts == most_parts_at_once) {
        ring_();
        break;
      }
      if (!part_) part_ = audio_->take();
      if (!part_) break;
      LiveAudio::Part& part = *part_;
      auto events = find_turns(part.samples);
      if (!events) break;
      follow(std::move(*events), options_.turns.follows_voice);
      obey(part);
      part_.reset();
    }
    if (turns_.in_turn() && !turns_.is_in_doubt())
      reader_->look_at(turn_, turns_.open_piece(), {turns_.onset(), turns_.voice_end()});
    return {news(), has_ended_ && !reader_->is_busy() ? Next::end_of_input : reader_->next()};
  }

  Cut cut() override {
    if (!reader_) reader_ = make_reader_(options_);
    return reader_->cut(turns_.open_piece());
  }

  std::vector<Payload> join(Payload output) override {
    for (LiveEvent& event : reader_->join(std::move(output))) gate_.add(std::move(event));
    return news();
  }

  std::vector<Payload> finish() override { return {}; }

 private:
  void configure(LiveOptions options) {
    turns_.configure(options.turns);
    options.transcription = checked(std::move(options.transcription));
    options_ = std::move(options);
  }

  /// Gives nothing while the detector is not ready. The stream is then rung, and asks again.
  std::optional<std::vector<TurnEvent>> find_turns(std::span<const float> samples) {
    // A caller that commits its own turns needs no model, and so causes no download.
    if (!vad_ && options_.turns.follows_voice && !samples.empty()) {
      const auto batcher = detector_->batcher(std::exchange(has_asked_, true) ? nullptr : ring_);
      if (!batcher) return std::nullopt;
      if (*batcher) vad_.emplace(*batcher, turns_.position(), ring_);
    }
    if (!vad_) return turns_.push(samples);
    if (!std::exchange(awaits_frames_, true)) vad_->push(samples);
    const auto frames = vad_->take();
    if (!frames) return std::nullopt;
    awaits_frames_ = false;
    return turns_.push(samples, *frames);
  }

  /// Does what follows the part's sound.
  void obey(LiveAudio::Part& part) {
    using Then = LiveAudio::Part::Then;
    if (part.then == Then::commit || part.then == Then::end) {
      auto events = turns_.commit();
      // Whoever commits waits for an answer, even if nothing was said.
      if (events.empty() && part.then == Then::commit) {
        const audio::Piece nothing{turns_.position()};
        events = {{TurnEvent::Kind::started, nothing}, {TurnEvent::Kind::stopped, nothing}};
      }
      follow(std::move(events), false);
      if (part.then == Then::commit) gate_.confirm(turn_);
      has_ended_ = part.then == Then::end;
    } else if (part.then == Then::clear) {
      if (turns_.in_turn()) {
        reader_->drop(turn_);
        tell(Kind::cleared, turns_.position(), false);
      }
      turns_.clear();
    }
    if (part.options) configure(std::move(*part.options));
  }

  void follow(std::vector<TurnEvent> events, bool by_voice) {
    for (TurnEvent& event : events) {
      switch (event.kind) {
        case TurnEvent::Kind::started_in_doubt:
          gate_.doubt(turn_ + 1);
          [[fallthrough]];
        case TurnEvent::Kind::started:
          ++turn_;
          tell(Kind::started, event.piece.start, by_voice);
          break;
        case TurnEvent::Kind::confirmed:
          gate_.confirm(turn_);
          break;
        case TurnEvent::Kind::cut:
          reader_->add(turn_, std::move(event.piece), false);
          break;
        case TurnEvent::Kind::stopped:
          tell(Kind::stopped, event.end(), by_voice);
          reader_->add(turn_, std::move(event.piece), true);
      }
    }
  }

  void tell(Kind kind, std::int64_t position, bool by_voice) {
    gate_.add({kind, turn_, audio::seconds_of(position), "", "", by_voice});
  }

  std::vector<Payload> news() {
    std::vector<Payload> data;
    std::ranges::move(gate_.take(), std::back_inserter(data));
    return data;
  }

  std::shared_ptr<LiveAudio> audio_;
  MakeTurnReader make_reader_;
  std::shared_ptr<SpeechDetector> detector_;
  std::function<void()> ring_;
  LiveOptions options_;
  std::optional<LiveAudio::Part> part_;  // Taken from the queue, and waiting for the detector.
  bool has_asked_ = false;
  std::optional<VadStream> vad_;
  bool awaits_frames_ = false;
  audio::TurnDetector turns_;
  std::unique_ptr<TurnReader> reader_;
  std::int64_t turn_ = -1;
  TurnGate gate_;
  bool has_ended_ = false;
};

}  // namespace

std::unique_ptr<LiveSegmenter> make_listener(LiveTranscription live, MakeTurnReader make_reader,
                                             std::shared_ptr<SpeechDetector> detector) {
  if (!live.audio) throw Error(ErrorCode::invalid_input, "the live transcription has no audio");
  return std::make_unique<Listener>(std::move(live), std::move(make_reader), std::move(detector));
}

}  // namespace troupe::speech
