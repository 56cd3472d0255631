#include "speech/asr/transcriber.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "speech/asr/language_tally.hpp"
#include "speech/asr/neighbours.hpp"
#include "speech/asr/options.hpp"
#include "speech/asr/splice.hpp"
#include "speech/asr/timing/word_edges.hpp"

namespace troupe {
namespace speech {
namespace {

double whole_milliseconds(double seconds) { return std::round(seconds * 1000) / 1000; }

/// A segment that is cut and not yet joined.
struct AwaitedPiece {
  bool is_repeat = false;
  double start = 0;
  std::vector<audio::BandLevels> levels;  ///< None if the model's own times are to stand.

  void fit_times(PieceTexts& texts) const {
    std::vector<Word*> words;
    for (PieceText& text : texts) {
      // The letters of a translation are not those that were spoken.
      if (text.translated) return;
      for (DecodedWord& decoded : text.words) words.push_back(&decoded.word);
      if (text.overlaps_next || &text == &texts.back())
        timing::fit_word_edges(std::exchange(words, {}), levels, start);
    }
  }
};

class Transcriber final : public Segmenter {
 public:
  Transcriber(Transcription transcription, Hearer model,
              std::shared_ptr<text::ChineseWriter> chinese)
      : source_(transcription.audio),
        cutter_(transcription.audio,
                transcription.options.guards ? Silences::leave_out : Silences::keep,
                std::move(model.wants_long_pieces)),
        options_(std::move(transcription.options)),
        model_(std::move(model.name)),
        chinese_(std::move(chinese)) {}

  Cut cut() override {
    if (auto piece = neighbours_.has_repeat() ? std::nullopt : cutter_.next()) {
      is_one_piece_ = !std::exchange(has_cut_piece_, true) && cutter_.finished();
      await(*piece, false);
      return {PieceTask{std::move(*piece), options_}, what_follows()};
    }
    if (cutter_.finished() && !awaits_first_hearing()) neighbours_.end_input();
    if (!neighbours_.has_repeat()) return {std::nullopt, what_follows()};
    auto [piece, languages] = neighbours_.take_repeat();
    await(piece, true);
    return {PieceTask{std::move(piece), options_, false, std::move(languages)}, Then::cut_again};
  }

  std::vector<Payload> join(Payload output) override {
    auto& texts = std::any_cast<PieceTexts&>(output);
    awaited_.front().fit_times(texts);
    if (awaited_.front().is_repeat) {
      neighbours_.hear_repeat(std::move(texts));
    } else {
      for (PieceText& text : texts) {
        if (is_one_piece_) text.doubtful_sound.reset();
        neighbours_.hear(std::move(text));
      }
    }
    awaited_.pop_front();
    PieceTexts final = neighbours_.take_final();
    if (final.empty()) return {};
    const double end = final.back().end;
    return {part_of(std::move(final), end)};
  }

  std::vector<Payload> finish() override {
    Transcript part = part_of(neighbours_.take_final(), audio::seconds_of(cutter_.position()));
    if (overlapping_) add_segments(*overlapping_, part);
    part.warnings = source_->warnings();
    part.warnings.insert(part.warnings.end(), warnings_.begin(), warnings_.end());
    if (untold_warnings_ > 0) {
      part.warnings.push_back(std::to_string(untold_warnings_) +
                              " later stretches gave no text, or doubtful text, too");
    }
    return {std::move(part)};
  }

 private:
  using Silences = audio::Cutter::Silences;

  void await(const audio::Piece& piece, bool is_repeat) {
    awaited_.push_back({is_repeat, audio::seconds_of(piece.start)});
    if (options_.guards) awaited_.back().levels = audio::band_levels(piece.samples);
  }

  bool awaits_first_hearing() const {
    return !std::ranges::all_of(awaited_, &AwaitedPiece::is_repeat);
  }

  Then what_follows() const {
    if (!cutter_.finished()) return Then::cut_again;
    const bool may_need_repeat =
        options_.language.empty() && !is_one_piece_ && awaits_first_hearing();
    return may_need_repeat ? Then::await_outputs : Then::end_of_input;
  }

  Transcript part_of(PieceTexts texts, double end) {
    Transcript part{spoken_.leader().empty() ? options_.language : spoken_.leader(),
                    options_.translate,
                    end,
                    source_->expected_seconds(),
                    {},
                    {}};
    for (PieceText& text : texts) {
      part.translated = part.translated || text.translated;
      text.write_chinese(*chinese_, options_.chinese_script);
      for (SoundWarning& warning : text.warnings) {
        if (warnings_.size() < most_warnings) {
          warnings_.push_back(std::move(warning.message));
        } else {
          ++untold_warnings_;
        }
      }
      if (auto previous = std::exchange(overlapping_, std::nullopt)) {
        splice(*previous, text);
        add_segments(*previous, part);
      }
      if (text.overlaps_next) {
        overlapping_ = std::move(text);
      } else {
        add_segments(text, part);
      }
    }
    return part;
  }

  void add_segments(PieceText& text, Transcript& part) {
    bool starts_segment = true;
    for (auto& [word, tokens, language] : text.words) {
      word.start = std::max(whole_milliseconds(word.start), last_end_);
      word.end = std::max(whole_milliseconds(word.end), word.start);
      const std::string before = std::exchange(last_language_, language);
      const bool changes_language = !before.empty() && before != language;
      // Chinese and Japanese bring no space of their own.
      if (changes_language && !word.text.starts_with(' ')) word.text.insert(word.text.begin(), ' ');
      if (starts_segment || changes_language || word.start - last_end_ >= gap_between_segments) {
        part.segments.push_back({.start = word.start,
                                 .piece_start = text.start,
                                 .temperature = text.temperature,
                                 .avg_logprob = text.avg_logprob,
                                 .compression_ratio = text.compression_ratio,
                                 .no_speech_prob = text.no_speech_prob,
                                 .language = language,
                                 .model = text.model.empty() ? model_ : text.model});
      }
      starts_segment = ends_sentence(word.text);
      TranscriptSegment& segment = part.segments.back();
      segment.text += word.text;
      segment.end = last_end_ = word.end;
      segment.tokens.insert(segment.tokens.end(), tokens.begin(), tokens.end());
      spoken_.add(language, word.end - word.start);
      part.language = spoken_.leader();
      segment.words.push_back(std::move(word));
    }
  }

  std::shared_ptr<AudioSource> source_;
  audio::Cutter cutter_;
  TranscriptionOptions options_;
  std::string model_;
  std::shared_ptr<text::ChineseWriter> chinese_;
  Neighbours neighbours_;
  std::deque<AwaitedPiece> awaited_;
  bool has_cut_piece_ = false;
  bool is_one_piece_ = false;  // Then it has no neighbours, and need not queue for a last cut.
  LanguageTally spoken_;
  std::vector<std::string> warnings_;
  std::size_t untold_warnings_ = 0;
  std::optional<PieceText> overlapping_;  // Held back until the next piece says where it ends.
  double last_end_ = 0;
  std::string last_language_;
};

}  // namespace

std::unique_ptr<Segmenter> make_transcriber(Transcription transcription, Hearer model,
                                            std::shared_ptr<text::ChineseWriter> chinese) {
  if (!transcription.audio) throw Error(ErrorCode::invalid_input, "the transcription has no audio");
  transcription.options = checked(std::move(transcription.options));
  return std::make_unique<Transcriber>(std::move(transcription), std::move(model),
                                       std::move(chinese));
}

}  // namespace speech

Transcript read_transcript(Handle& handle) {
  Transcript transcript;
  while (true) {
    Chunk chunk = handle.next();
    if (const auto* ending = std::get_if<Ending>(&chunk)) {
      if (ending->error) throw Error(*ending->error);
      return transcript;
    }
    transcript.append(std::any_cast<Transcript>(std::move(std::get<Data>(chunk).payload)));
  }
}

}  // namespace troupe
