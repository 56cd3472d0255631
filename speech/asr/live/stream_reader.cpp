#include "speech/asr/live/stream_reader.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <random>

#include "audio/live/window_plan.hpp"
#include "speech/asr/live/stream_segments.hpp"
#include "text/chinese_script.hpp"

namespace troupe::speech {
namespace {

using audio::token_period;

constexpr std::int64_t tail_tokens = 125;
/// Limits a segment of a stream that has fallen behind, so that its text still comes bit by bit.
constexpr std::int64_t longest_segment = 25 * token_period;

std::uint64_t random_id() {
  std::random_device random;
  return std::uint64_t{random()} << 32 | random();
}

/// A speaker's turn. Its positions count samples from the start of all the live sound.
struct StreamedTurn {
  StreamedTurn(std::int64_t number, std::int64_t start, TranscriptionOptions options)
      : number(number),
        options(std::move(options)),
        held_from(start),
        opened_at(start),
        sent_to(start) {}

  std::int64_t end() const { return held_from + std::ssize(held); }

  /// Whether the sound that has not been sent completes a window.
  bool has_work() const {
    const auto windows = [&](std::int64_t until) {
      return (until - opened_at + token_period - audio::window_look_ahead) / token_period;
    };
    return has_ended || windows(end()) > windows(sent_to);
  }

  std::int64_t number;
  TranscriptionOptions options;
  std::deque<float> held;  // From the sound of the first of `tokens`.
  std::int64_t held_from;
  std::deque<std::int32_t> tokens;
  std::uint64_t stream = random_id();
  std::shared_ptr<void> ticket;  // Holds the stream's place in the model.
  std::int64_t opened_at;        // Where the model's stream starts.
  std::int64_t sent_to;
  bool has_ended = false;
  bool is_dropped = false;
  bool has_text = false;
};

class StreamReader final : public TurnReader {
 public:
  StreamReader(const LiveOptions& options, std::string caller)
      : options_(options), caller_(std::move(caller)) {}

  void add(std::int64_t turn, audio::Piece piece, bool ends_turn) override {
    look_at(turn, piece, {});
    turns_.back().has_ended = ends_turn;
  }

  void look_at(std::int64_t turn, const audio::Piece& open, LatestVoice /*voice*/) override {
    if (turns_.empty() || turns_.back().number != turn)
      turns_.emplace_back(turn, open.start, options_.transcription);
    StreamedTurn& own = turns_.back();
    const std::int64_t known =
        std::clamp<std::int64_t>(own.end() - open.start, 0, std::ssize(open.samples));
    own.held.insert(own.held.end(), open.samples.begin() + known, open.samples.end());
  }

  /// A dropped turn is still run to its end, since that frees its place in the model.
  void drop(std::int64_t turn) override {
    if (turns_.empty() || turns_.back().number != turn) return;
    turns_.back().has_ended = turns_.back().is_dropped = true;
  }

  LiveSegmenter::Next next() const override {
    const bool has_work = !is_running_ && !turns_.empty() && turns_.front().has_work();
    return has_work ? LiveSegmenter::Next::segment : LiveSegmenter::Next::nothing;
  }

  bool is_busy() const override { return !turns_.empty(); }

  std::int64_t backlog() const override {
    std::int64_t samples = 0;
    for (const StreamedTurn& turn : turns_)
      samples += std::max(least_backlog, turn.end() - turn.sent_to);
    return samples;
  }

  Segmenter::Cut cut(const audio::Piece& /*open*/) override {
    if (next() == LiveSegmenter::Next::nothing) return {};
    StreamedTurn& turn = turns_.front();
    StreamTask task{turn.stream, turn.sent_to - turn.opened_at};
    if (task.start == 0) {
      task.known_tokens = {turn.tokens.begin(), turn.tokens.end()};
      task.options = turn.options;
      task.caller = caller_;
    }
    const std::int64_t end = std::min(
        turn.end(), turn.sent_to + longest_segment + std::ssize(task.known_tokens) * token_period);
    task.samples = {turn.held.begin() + (turn.sent_to - turn.held_from),
                    turn.held.begin() + (end - turn.held_from)};
    turn.sent_to = end;
    task.is_last = runs_last_ = turn.has_ended && end == turn.end();
    is_running_ = true;
    return {.segment = std::move(task), .stays = true};
  }

  std::vector<LiveEvent> join(Payload output) override {
    auto heard = std::any_cast<StreamText>(std::move(output));
    is_running_ = false;
    StreamedTurn& turn = turns_.front();
    turn.ticket = std::move(heard.ticket);
    if (heard.is_missing) {
      turn.stream = random_id();
      turn.opened_at = turn.sent_to = turn.held_from;
      return {};
    }
    if (!turn.has_text) heard.text.erase(0, heard.text.find_first_not_of(' '));
    turn.has_text = turn.has_text || !heard.text.empty();
    std::vector<LiveEvent> events;
    const double time = audio::seconds_of(turn.sent_to);
    // Too few characters come at once to tell their script, so they are rewritten only if the
    // caller asked for a script.
    if (const ChineseScript asked = turn.options.chinese_script;
        asked != ChineseScript::as_first_heard)
      text::ChineseWriter().rewrite(std::array{&heard.text}, asked);
    if (!heard.text.empty())
      events.push_back({LiveEvent::Kind::text, turn.number, time, std::move(heard.text)});
    if (runs_last_)
      events.push_back({LiveEvent::Kind::done, turn.number, time, "", turn.options.language});
    if (turn.is_dropped) events.clear();
    if (runs_last_) {
      turns_.pop_front();
      return events;
    }
    turn.tokens.insert(turn.tokens.end(), heard.tokens.begin(), heard.tokens.end());
    const std::int64_t old = std::max<std::int64_t>(0, std::ssize(turn.tokens) - tail_tokens);
    turn.tokens.erase(turn.tokens.begin(), turn.tokens.begin() + old);
    turn.held.erase(turn.held.begin(), turn.held.begin() + old * token_period);
    turn.held_from += old * token_period;
    return events;
  }

 private:
  const LiveOptions& options_;
  std::string caller_;
  std::deque<StreamedTurn> turns_;
  bool is_running_ = false;
  bool runs_last_ = false;
};

}  // namespace

std::unique_ptr<TurnReader> make_stream_reader(const LiveOptions& options, std::string caller) {
  return std::make_unique<StreamReader>(options, std::move(caller));
}

}  // namespace troupe::speech
