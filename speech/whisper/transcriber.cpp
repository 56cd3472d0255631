#include "speech/whisper/transcriber.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "speech/live/options.hpp"
#include "speech/whisper/opening.hpp"
#include "speech/whisper/splice.hpp"

namespace troupe {
namespace speech {
namespace {

constexpr double gap_between_segments = 0.8;  // Seconds.

double whole_milliseconds(double seconds) { return std::round(seconds * 1000) / 1000; }

class Transcriber final : public Segmenter {
 public:
  explicit Transcriber(Transcription transcription)
      : source_(transcription.audio),
        cutter_(transcription.audio,
                transcription.options.guards ? Silences::leave_out : Silences::keep),
        options_(std::move(transcription.options)),
        opening_(options_.language) {}

  Cut cut() override {
    auto piece = opening_.take_repeat(cutter_.finished());
    if (!piece) {
      piece = cutter_.next();
      if (piece) opening_.note_new_piece(*piece, cutter_.finished());
    }
    options_.language = opening_.language();
    Cut cut{std::nullopt, options_.language.empty() ? Then::await_outputs : Then::cut_again};
    if (piece) cut.segment = PieceTask{std::move(*piece), options_};
    if (cutter_.finished() && !opening_.holds_pieces()) cut.then = Then::end_of_input;
    return cut;
  }

  std::vector<Payload> join(Payload output) override {
    std::vector<Payload> parts;
    for (PieceText& text : std::any_cast<PieceTexts&>(output)) {
      const double end = text.end;
      parts.emplace_back(part_of(opening_.hear(std::move(text)), end));
    }
    return parts;
  }

  std::vector<Payload> finish() override {
    Transcript part = part_of(opening_.finish(), audio::seconds_of(cutter_.position()));
    if (overlapping_) add_segments(*overlapping_, part);
    part.warnings = source_->warnings();
    return {std::move(part)};
  }

 private:
  using Silences = audio::Cutter::Silences;

  Transcript part_of(std::vector<PieceText> texts, double end) {
    Transcript part{
        opening_.language(), options_.translate, end, source_->expected_seconds(), {}, {}};
    for (PieceText& text : texts) {
      part.translated = part.translated || text.translated;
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
    for (auto& [word, tokens] : text.words) {
      word.start = std::max(whole_milliseconds(word.start), last_end_);
      word.end = std::max(whole_milliseconds(word.end), word.start);
      if (starts_segment || word.start - last_end_ >= gap_between_segments) {
        part.segments.push_back({.start = word.start,
                                 .piece_start = text.start,
                                 .temperature = text.temperature,
                                 .avg_logprob = text.avg_logprob,
                                 .compression_ratio = text.compression_ratio,
                                 .no_speech_prob = text.no_speech_prob});
      }
      starts_segment = ends_sentence(word.text);
      TranscriptSegment& segment = part.segments.back();
      segment.text += word.text;
      segment.end = last_end_ = word.end;
      segment.tokens.insert(segment.tokens.end(), tokens.begin(), tokens.end());
      segment.words.push_back(std::move(word));
    }
  }

  std::shared_ptr<AudioSource> source_;
  audio::Cutter cutter_;
  TranscriptionOptions options_;
  Opening opening_;
  std::optional<PieceText> overlapping_;  // Held back until the next piece says where it ends.
  double last_end_ = 0;
};

}  // namespace

std::unique_ptr<Segmenter> make_transcriber(Transcription transcription) {
  if (!transcription.audio) throw Error(ErrorCode::invalid_input, "the transcription has no audio");
  transcription.options = checked(std::move(transcription.options));
  return std::make_unique<Transcriber>(std::move(transcription));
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
