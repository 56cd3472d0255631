#include "speech/families/lockstep/sequence.hpp"

#include <algorithm>
#include <utility>

#include "speech/asr/live/stream_segments.hpp"
#include "speech/asr/pieces.hpp"
#include "text/word_breaks.hpp"

namespace troupe::speech {
namespace {

std::unique_ptr<Hearing> open_hearing(const LockstepAssets& assets,
                                      const TranscriptionOptions& options,
                                      const std::vector<std::int32_t>& known_tokens = {}) {
  auto hearing = std::make_unique<Hearing>(
      LockstepStream(assets.protocol_for(options), assets.mel, known_tokens),
      text::TokenDecoder(assets.table, text::TokenDecoder::EndToken::is_ignored));
  for (const int token : known_tokens) hearing->decoder.push(token);
  return hearing;
}

/// A piece of a file is a stream of its own.
class PieceSequence final : public LockstepSequence {
 public:
  PieceSequence(const LockstepAssets& assets, PieceTask task)
      : assets_(assets),
        piece_(std::move(task.piece)),
        hearing_(open_hearing(assets, task.options)) {
    text_ = {.start = audio::seconds_of(piece_.start),
             .end = audio::seconds_of(piece_.start + std::ssize(piece_.samples)),
             .overlaps_next = piece_.overlaps_next,
             .language = task.options.language};
  }

  Progress preprocess() override {
    hearing_->stream.add(std::exchange(piece_.samples, {}), true);
    return go_on();
  }

  std::size_t cache_bytes() const override { return assets_.stream_bytes; }
  LockstepStream& stream() override { return hearing_->stream; }

 private:
  /// A token comes a fixed delay after its sound. The model gives no other sign of a word's time.
  void take(const compute::Choice& choice) override {
    const double period = audio::seconds_of(audio::token_period);
    const double end =
        std::clamp(text_.start + period * (first_period() + windows_++), text_.start, text_.end);
    const std::string_view bytes = assets_.table->text(choice.token);
    if (bytes.empty()) return;
    if (!part_)
      part_ = DecodedWord{{.start = std::max(text_.start, end - period), .probability = 1}};
    auto& [word, tokens, language] = *part_;
    language = text_.language;
    word.text += hearing_->decoder.push(choice.token);
    word.end = end;
    word.probability *= std::exp(choice.logprob);
    tokens.push_back({choice.token, std::string(bytes), choice.logprob});
    text_.avg_logprob += (choice.logprob - text_.avg_logprob) /
                         static_cast<float>(hearing_->decoder.visible_tokens());
    if (hearing_->decoder.holding()) return;
    add_to_words(std::move(*part_));
    part_.reset();
  }

  void add_to_words(DecodedWord part) {
    if (text_.words.empty() || text::starts_word(text_.words.back().word.text, part.word.text))
      return text_.words.push_back(std::move(part));
    auto& [word, tokens, language] = text_.words.back();
    word.text += part.word.text;
    word.end = part.word.end;
    word.probability *= part.word.probability;
    tokens.insert(tokens.end(), part.tokens.begin(), part.tokens.end());
  }

  /// The period of sound that the first token stands for. Voxtral's prompt already covers the
  /// delay.
  int first_period() const {
    return assets_.shape.family == lockstep::Family::voxtral ? 1 : -assets_.shape.delay_tokens;
  }

  Payload conclude() override {
    if (part_) {
      part_->word.text += hearing_->decoder.finish();
      add_to_words(std::move(*part_));
    }
    if (!text_.words.empty()) text::space_first_word(text_.words.front().word.text);
    return PieceTexts{std::move(text_)};
  }

  const LockstepAssets& assets_;
  audio::Piece piece_;
  std::unique_ptr<Hearing> hearing_;
  PieceText text_;
  std::optional<DecodedWord> part_;  // Tokens that do not yet make whole characters.
  int windows_ = 0;
};

/// A live stream is out of the stream cache for as long as one of its segments runs.
class LiveSequence final : public LockstepSequence {
 public:
  LiveSequence(const LockstepAssets& assets, StreamCache<Hearing>& stream_cache, StreamTask task)
      : stream_cache_(stream_cache),
        task_(std::move(task)),
        entry_(stream_cache.take(task_.stream)) {
    if (task_.start > 0) return;
    entry_ = {};
    entry_ =
        stream_cache.add(task_.caller, open_hearing(assets, task_.options, task_.known_tokens));
  }

  Progress preprocess() override {
    if (!entry_.stream || stream().samples() != task_.start)
      return {Need::nothing, {StreamText{.is_missing = true}}};
    stream().add(std::exchange(task_.samples, {}), task_.is_last);
    return go_on();
  }

  LockstepStream& stream() override { return entry_.stream->stream; }

 private:
  void take(const compute::Choice& choice) override {
    text_.tokens.push_back(choice.token);
    text_.text += entry_.stream->decoder.push(choice.token);
  }

  Payload conclude() override {
    if (task_.is_last) {
      text_.text += entry_.stream->decoder.finish();
    } else {
      text_.ticket = stream_cache_.put(task_.stream, std::move(entry_));
    }
    return std::move(text_);
  }

  StreamCache<Hearing>& stream_cache_;
  StreamTask task_;
  StreamCache<Hearing>::Entry entry_;
  StreamText text_;
};

}  // namespace

std::unique_ptr<LockstepSequence> open_sequence(const LockstepAssets& assets,
                                                StreamCache<Hearing>& stream_cache,
                                                Payload segment) {
  if (auto* task = std::any_cast<StreamTask>(&segment))
    return std::make_unique<LiveSequence>(assets, stream_cache, std::move(*task));
  return std::make_unique<PieceSequence>(assets, std::any_cast<PieceTask>(std::move(segment)));
}

}  // namespace troupe::speech
