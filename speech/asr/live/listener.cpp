#include "speech/asr/live/listener.hpp"

#include <algorithm>
#include <utility>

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
  Listener(LiveTranscription live, MakeTurnReader make_reader)
      : audio_(std::move(live.audio)), make_reader_(std::move(make_reader)) {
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
      auto part = audio_->take();
      if (!part) break;
      take(std::move(*part));
    }
    if (turns_.in_turn()) reader_->look_at(turn_, turns_.open_piece(), turns_.voice_end());
    return {std::exchange(events_, {}),
            has_ended_ && !reader_->is_busy() ? Next::end_of_input : reader_->next()};
  }

  Cut cut() override {
    if (!reader_) reader_ = make_reader_(options_);
    return reader_->cut(turns_.open_piece());
  }

  std::vector<Payload> join(Payload output) override {
    std::vector<Payload> data;
    std::ranges::move(reader_->join(std::move(output)), std::back_inserter(data));
    return data;
  }

  std::vector<Payload> finish() override { return {}; }

 private:
  void configure(LiveOptions options) {
    turns_.configure(options.turns);
    options.transcription = checked(std::move(options.transcription));
    options_ = std::move(options);
  }

  void take(LiveAudio::Part part) {
    using Then = LiveAudio::Part::Then;
    follow(turns_.push(part.samples), options_.turns.follows_voice);
    if (part.then == Then::commit || part.then == Then::end) {
      auto events = turns_.commit();
      // Whoever commits waits for an answer, even if nothing was said.
      if (events.empty() && part.then == Then::commit) {
        const audio::Piece nothing{turns_.position()};
        events = {{TurnEvent::Kind::started, nothing}, {TurnEvent::Kind::stopped, nothing}};
      }
      follow(std::move(events), false);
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
      if (event.kind == TurnEvent::Kind::started) {
        ++turn_;
        tell(Kind::started, event.piece.start, by_voice);
        continue;
      }
      const bool ends_turn = event.kind == TurnEvent::Kind::stopped;
      if (ends_turn) tell(Kind::stopped, event.end(), by_voice);
      reader_->add(turn_, std::move(event.piece), ends_turn);
    }
  }

  void tell(Kind kind, std::int64_t position, bool by_voice) {
    events_.emplace_back(LiveEvent{kind, turn_, audio::seconds_of(position), "", "", by_voice});
  }

  std::shared_ptr<LiveAudio> audio_;
  MakeTurnReader make_reader_;
  std::function<void()> ring_;
  LiveOptions options_;
  audio::TurnDetector turns_;
  std::unique_ptr<TurnReader> reader_;
  std::int64_t turn_ = -1;
  std::vector<Payload> events_;
  bool has_ended_ = false;
};

}  // namespace

std::unique_ptr<LiveSegmenter> make_listener(LiveTranscription live, MakeTurnReader make_reader) {
  if (!live.audio) throw Error(ErrorCode::invalid_input, "the live transcription has no audio");
  return std::make_unique<Listener>(std::move(live), std::move(make_reader));
}

}  // namespace troupe::speech
