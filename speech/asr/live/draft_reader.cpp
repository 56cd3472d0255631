#include "speech/asr/live/draft_reader.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include "speech/asr/language_tally.hpp"
#include "speech/asr/live/draft_schedule.hpp"
#include "speech/asr/live/local_agreement.hpp"

namespace troupe::speech {
namespace {

using Next = LiveSegmenter::Next;

std::int64_t end_of(const audio::Piece& piece) { return piece.start + std::ssize(piece.samples); }

class DraftReader final : public TurnReader {
 public:
  explicit DraftReader(const LiveOptions& options) : options_(options) {}

  void add(std::int64_t turn, audio::Piece piece, bool ends_turn) override {
    const Label label{turn, ends_turn, audio::seconds_of(end_of(piece))};
    waiting_.push_back({label, {std::move(piece), options_.transcription}});
    forget_draft();
  }

  void look_at(std::int64_t turn, const audio::Piece& open, LatestVoice voice) override {
    open_turn_ = turn;
    position_ = end_of(open);
    wants_draft_ = options_.partial_text && schedule_.is_due(open.start, position_, voice);
  }

  void drop(std::int64_t turn) override {
    // The turn's pieces are emptied but still submitted, since only a real segment makes the
    // runtime drop a draft that is running.
    for (Waiting& each : waiting_) {
      if (each.label.turn == turn) each = {{.turn = dropped}};
    }
    for (Label& label : running_) {
      if (label.turn == turn) label.turn = dropped;
    }
    wants_draft_ = false;
  }

  Next next() const override {
    if (!waiting_.empty()) {
      // A piece follows the language before it, so that must be known, however busy the device is.
      const bool detects = waiting_.front().task.options.language.empty();
      return detects && !running_.empty() ? Next::nothing : Next::segment;
    }
    return wants_draft_ && running_.empty() ? Next::draft : Next::nothing;
  }

  bool is_busy() const override { return !waiting_.empty(); }

  std::int64_t backlog() const override {
    std::int64_t samples = 0;
    for (const Waiting& each : waiting_)
      samples += std::max(least_backlog, std::ssize(each.task.piece.samples));
    return samples;
  }

  Segmenter::Cut cut(const audio::Piece& open) override {
    if (next() == Next::nothing) return {};
    if (waiting_.empty()) {
      waiting_.push_back(
          {{.turn = open_turn_, .is_draft = true}, {open, options_.transcription, true}});
      schedule_.note_start(position_);
      wants_draft_ = false;
    }
    auto [label, task] = std::move(waiting_.front());
    waiting_.pop_front();
    running_.push_back(label);
    if (!last_sure_language_.empty()) task.neighbours = {last_sure_language_};
    return {std::move(task)};
  }

  std::vector<LiveEvent> join(Payload output) override {
    const Label label = running_.front();
    running_.pop_front();
    if (label.turn == dropped) return {};
    if (std::exchange(agreement_turn_, label.turn) != label.turn) {
      agreement_ = {};
      turn_languages_ = {};
      turn_warnings_.clear();
      has_text_ = false;
    }
    auto& texts = std::any_cast<PieceTexts&>(output);
    LiveEvent news{.turn = label.turn};
    for (PieceText& text : texts) {
      if (label.is_draft && texts.size() > 1) break;
      if (label.is_draft) {
        // How many drafts there are depends on the load, so they do not choose the stream's script.
        text::ChineseWriter writer = chinese_;
        text.write_chinese(writer, options_.transcription.chinese_script);
      } else {
        text.write_chinese(chinese_, options_.transcription.chinese_script);
        note(text);
      }
      for (const DecodedWord& decoded : label.is_draft ? agreement_.hear_draft(std::move(text))
                                                       : agreement_.hear_piece(std::move(text))) {
        news.text += decoded.word.text;
        news.time = decoded.word.end;
        news.tokens.insert(news.tokens.end(), decoded.tokens.begin(), decoded.tokens.end());
      }
    }

    if (!has_text_) news.text.erase(0, news.text.find_first_not_of(' '));
    has_text_ = has_text_ || !news.text.empty();
    if (label.is_draft) {
      schedule_.note_result(position_, has_text_);
      wants_draft_ = false;
    }
    std::vector<LiveEvent> events;
    if (!news.text.empty()) events.push_back(std::move(news));
    if (label.ends_turn) {
      events.push_back({.kind = LiveEvent::Kind::done,
                        .turn = label.turn,
                        .time = label.end,
                        .language = turn_languages_.leader(),
                        .warnings = std::move(turn_warnings_)});
    }
    return events;
  }

 private:
  static constexpr std::int64_t dropped = -1;

  struct Label {
    std::int64_t turn = 0;
    bool ends_turn = false;
    double end = 0;
    bool is_draft = false;
  };

  struct Waiting {
    Label label;
    PieceTask task;
  };

  void note(const PieceText& text) {
    for (const SoundWarning& warning : text.warnings) {
      if (turn_warnings_.size() < most_warnings) turn_warnings_.push_back(warning.message);
    }
    if (text.words.empty()) return;
    turn_languages_.add(text.language, text.end - text.start);
    if (!text.doubtful_sound) last_sure_language_ = text.language;
  }

  /// The runtime drops a running draft as soon as a whole piece is announced, so no output will
  /// come.
  void forget_draft() {
    std::erase_if(running_, [](const Label& label) { return label.is_draft; });
    wants_draft_ = false;
  }

  const LiveOptions& options_;
  std::deque<Waiting> waiting_;
  std::deque<Label> running_;
  std::string last_sure_language_;
  text::ChineseWriter chinese_;

  std::int64_t open_turn_ = 0;
  std::int64_t position_ = 0;
  bool wants_draft_ = false;
  DraftSchedule schedule_;

  LocalAgreement agreement_;
  std::int64_t agreement_turn_ = dropped;
  LanguageTally turn_languages_;
  std::vector<std::string> turn_warnings_;
  bool has_text_ = false;
};

}  // namespace

std::unique_ptr<TurnReader> make_draft_reader(const LiveOptions& options) {
  return std::make_unique<DraftReader>(options);
}

}  // namespace troupe::speech
