#include "speech/whisper/sequence.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "speech/whisper/opening.hpp"

namespace troupe::speech {
namespace {

using audio::seconds_of;

constexpr int frame_samples = 2 * audio::mel_hop;
constexpr int most_splits = 12;  // Bounds the work that one piece can take.
constexpr float temperature_step = 0.2F;
constexpr int pause_between_words = audio::samples_in(1);
constexpr int gap_margin = audio::samples_in(0.3);  // The words beside a gap may reach into it.

// Room for text is reserved by the length of the sound. Denser speech is split.
constexpr int spare_tokens = 48;
constexpr int tokens_per_second = 20;

/// The model's own language and task count where the caller has chosen none.
TranscriptionOptions with_defaults(TranscriptionOptions options, const DefaultTask& defaults) {
  if (options.language.empty() && options.candidate_languages.empty())
    options.language = defaults.language;
  options.translate = options.translate || (defaults.translate && !options.no_translate);
  return options;
}

void require_ability(const WhisperConfig& config, const TranscriptionOptions& options) {
  const std::string& language = options.language;
  if (config.multilingual()) {
    if (options.translate && !config.can_translate()) {
      throw Error(ErrorCode::invalid_input,
                  "this model does not translate: like turbo and the distilled models, it has a "
                  "shortened decoder that was trained only to transcribe; use one such as small or "
                  "large-v3");
    }
    if (language.empty() || config.tokens.languages.contains(language)) return;
    throw Error(ErrorCode::invalid_input, "this model does not know " + language_name(language));
  }
  if (options.translate || (!language.empty() && language != "en")) {
    throw Error(ErrorCode::invalid_input,
                "this model only transcribes English; use one without \".en\" in its name");
  }
}

Progress not_a_number() {
  return {.error = Error(ErrorCode::internal, "the model's output is not a number")};
}

}  // namespace

WhisperSequence::WhisperSequence(const WhisperAssets& assets, PieceTask task)
    : assets_(assets),
      options_(with_defaults(std::move(task.options), assets.config.default_task)),
      is_draft_(task.is_draft),
      prompt_(prompt_tokens(assets, options_.prompt)),
      thin_(assets.thin_padding) {
  require_ability(assets.config, options_);
  if (!assets.config.multilingual()) options_.language = "en";
  pieces_.push_back(std::move(task.piece));
}

std::span<const float> WhisperSequence::samples() const {
  const std::span<const float> all = piece().samples;
  if (!unconfirmed_) return all;
  return all.subspan(gaps_.back().begin + gap_margin, gaps_.back().length() - 2 * gap_margin);
}

Progress WhisperSequence::preprocess() {
  const whisper::Shape& shape = assets_.config.shape;
  const int window = shape.encoder.positions;
  const auto length = static_cast<int>(samples().size());
  if (length > window * frame_samples) return halve_piece();
  const auto silence = [&] {
    const double start = seconds_of(piece().start);
    return deliver({start, start + seconds_of(length), piece().overlaps_next, options_.language});
  };
  if (length == 0) return silence();

  const audio::Loudness loudness(samples());
  pauses_ = loudness.pauses(pause_between_words);
  steady_ = loudness.steady_stretches();
  // A file's cutter leaves such pieces out, but a caller may commit one.
  if (options_.guards && !unconfirmed_ && !steady_.empty() && steady_.front().length() == length)
    return silence();
  const int sound = (length + frame_samples - 1) / frame_samples;
  encoding_.mel = assets_.mel.compute(samples(), options_.guards ? loudness.gain() : 1, 2 * window);
  encoding_.frames =
      thin_ ? whisper::thinned_window(sound, window) : whisper::full_window(sound, window);

  const auto likely = static_cast<int>(prompt_.size()) + longest_task_prefix + spare_tokens +
                      static_cast<int>(tokens_per_second * seconds_of(length));
  const int reserved = compute::pages_for(likely) * compute::page_positions;
  position_limit_ =
      options_.guards ? std::min(reserved, shape.decoder.positions) : shape.decoder.positions;
  return {Need::prepare};
}

std::size_t WhisperSequence::cache_bytes() const {
  return assets_.page_bytes *
         (compute::pages_for(encoding_.frames.size()) + compute::pages_for(position_limit_));
}

whisper::Encoding& WhisperSequence::encoding(compute::PagePool& pool) {
  if (!encoding_.pages) {
    encoding_.pages = pool.take(compute::pages_for(encoding_.frames.size()));
    text_pages_ = pool.take(compute::pages_for(position_limit_));
  }
  return encoding_;
}

whisper::Feed WhisperSequence::feed(TokenRun run) const {
  return {run.tokens, run.position, text_pages_, encoding_};
}

whisper::Feed WhisperSequence::probe() {
  const SpecialTokens& special = assets_.config.tokens;
  const auto language = special.languages.find(options_.language);
  probe_ = {special.start};
  if (language != special.languages.end() && (prompt_.empty() || prompt_dropped_))
    probe_ = {special.start, language->second,
              options_.translate ? special.translate : special.transcribe};
  return feed({probe_, 0});
}

std::vector<int> WhisperSequence::candidate_tokens() const {
  std::vector<int> tokens;
  for (const auto& [code, id] : assets_.config.tokens.languages) {
    if (std::ranges::count(options_.candidate_languages, code) > 0) tokens.push_back(id);
  }
  return options_.language.empty() ? tokens : std::vector<int>();
}

Progress WhisperSequence::hear_probe(const compute::Choice& choice) {
  if (!std::isfinite(choice.logprob)) return not_a_number();
  evidence_ = {.seconds = seconds_of(std::ssize(samples())),
               .thinned = encoding_.frames.thinned(),
               .prompted = !prompt_.empty() && !prompt_dropped_,
               .no_speech_prob = choice.watched_probability};
  if (assets_.config.multilingual()) evidence_.language_prob = std::exp(choice.logprob);
  if (unconfirmed_) {
    if (sounds_like_speech(evidence_)) return halve_piece();
    gaps_.pop_back();
    return check_next_gap();
  }

  std::string language = options_.language;
  for (const auto& [code, id] : assets_.config.tokens.languages) {
    if (language.empty() && id == choice.token) language = code;
  }
  attempt_ =
      Attempt(assets_.config.tokens, evidence_.prompted ? prompt_ : std::vector<std::int32_t>(),
              {.language = language,
               .translate = options_.translate,
               .temperature =
                   options_.temperature + static_cast<float>(hotter_attempts_) * temperature_step,
               .seeds = {options_.seed, static_cast<std::uint64_t>(piece().start),
                         static_cast<std::uint64_t>(hotter_attempts_)},
               .position_limit = position_limit_,
               .stop_at_loop = options_.guards});
  return {Need::decode};
}

Progress WhisperSequence::hear_step(const compute::Choice& choice) {
  if (!std::isfinite(choice.logprob)) return not_a_number();
  return {attempt_.add(choice) ? Need::decode : Need::finalize};
}

PieceText WhisperSequence::read_text(const whisper::AttentionMap& map) {
  auto words = group_words(attempt_.timed_tokens(map.first_frames()), assets_.tokenizer);
  trim_pauses(words, pauses_);
  // What is only quiet may be a second speaker, so it does not explain a gap.
  gaps_ = unexplained_gaps(words, steady_, static_cast<int>(piece().samples.size()));

  const double start = seconds_of(piece().start);
  for (DecodedWord& decoded : words) {
    decoded.word.start += start;
    decoded.word.end += start;
  }
  PieceText text{.start = start,
                 .end = start + evidence_.seconds,
                 .overlaps_next = piece().overlaps_next,
                 .language = attempt_.settings().language,
                 .words = std::move(words),
                 .temperature = attempt_.settings().temperature,
                 .avg_logprob = attempt_.avg_logprob(),
                 .no_speech_prob = evidence_.no_speech_prob};
  const std::string joined = text.joined();
  text.compression_ratio = compression_ratio(joined);

  evidence_.words_prob = attempt_.words_prob();
  evidence_.avg_logprob = text.avg_logprob;
  evidence_.compression_ratio = text.compression_ratio;
  evidence_.has_words = !bare_word(joined).empty();
  evidence_.echoes_prompt = attempt_.echoes_prompt();
  evidence_.looped = attempt_.looped();
  evidence_.ran_out_of_tokens = attempt_.ran_out_of_tokens();
  evidence_.has_gap = !gaps_.empty();
  return text;
}

Progress WhisperSequence::conclude(const whisper::AttentionMap& map) {
  PieceText text = read_text(map);
  if (auto echo = std::exchange(echo_, std::nullopt);
      echo && are_alike(bare_word(echo->joined()), bare_word(text.joined())) && gaps_.empty()) {
    return deliver(std::move(*echo));
  }
  const Verdict verdict = options_.guards ? judge(evidence_) : Verdict::accept;
  switch (is_draft_ && verdict != Verdict::accept ? Verdict::no_speech : verdict) {
    case Verdict::retry_without_prompt:
      if (!is_repetitive(evidence_)) echo_ = std::move(text);
      prompt_dropped_ = true;
      return {Need::dispatch};
    case Verdict::retry_with_full_window:
      return start_afresh(false);
    case Verdict::retry_in_halves:
      if (splits_ < most_splits) return halve_piece();
      break;
    case Verdict::retry_hotter:
      return retry_hotter(std::move(text));
    case Verdict::accept_if_gaps_hold_no_speech:
      unconfirmed_ = std::move(text);
      return check_next_gap();
    case Verdict::no_speech:
      text.words.clear();
      break;
    case Verdict::accept:
      break;
  }
  return deliver(std::move(text));
}

Progress WhisperSequence::retry_hotter(PieceText text) {
  const bool hottest = text.temperature + temperature_step > 1.001F;
  // Loops are likely by the model's own measure, so any other text beats them.
  const float score = text.avg_logprob - (is_repetitive(evidence_) ? 100.0F : 0.0F);
  if (!best_ || score > best_->first) best_.emplace(score, std::move(text));
  if (!hottest) {
    ++hotter_attempts_;
    return {Need::dispatch};
  }
  if (is_invented_if_all_are_poor(evidence_)) best_->second.words.clear();
  return deliver(std::move(best_->second));
}

Progress WhisperSequence::check_next_gap() {
  if (unconfirmed_ && (gaps_.empty() || splits_ >= most_splits))
    return deliver(std::move(*unconfirmed_));
  return start_afresh(assets_.thin_padding);
}

Progress WhisperSequence::halve_piece() {
  ++splits_;
  unconfirmed_.reset();
  auto [first, second] = audio::halve(piece());
  pieces_.front() = std::move(second);
  pieces_.push_front(std::move(first));
  return start_afresh(assets_.thin_padding);
}

Progress WhisperSequence::deliver(PieceText text) {
  if (options_.guards && bare_word(text.joined()).empty()) text.words.clear();
  if (text.words.size() >= words_that_tell_a_language) options_.language = text.language;
  text.translated = options_.translate;
  unconfirmed_.reset();
  prompt_dropped_ = false;
  pieces_.pop_front();
  Progress progress = start_afresh(assets_.thin_padding);
  texts_.push_back(std::move(text));
  if (!pieces_.empty()) return progress;
  progress.next = Need::nothing;
  progress.finish_reason = attempt_.finish_reason();
  progress.outputs.emplace_back(std::move(texts_));
  return progress;
}

Progress WhisperSequence::start_afresh(bool thin) {
  thin_ = thin;
  encoding_ = {};
  text_pages_.reset();
  hotter_attempts_ = 0;
  best_.reset();
  return {Need::preprocess};
}

}  // namespace troupe::speech
