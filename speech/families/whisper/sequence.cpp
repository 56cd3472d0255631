#include "speech/families/whisper/sequence.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "speech/asr/keywords/respelling.hpp"
#include "speech/families/whisper/model_options.hpp"

namespace troupe::speech {
namespace {

using audio::seconds_of;

constexpr int frame_samples = 2 * audio::mel_hop;
constexpr std::size_t most_languages_tried = 3;
constexpr float temperature_step = 0.2F;
constexpr int least_words_to_punctuate = 3;
constexpr int pause_between_words = audio::samples_in(1);

// The KV cache for a piece's text is reserved by the length of its sound. A piece whose text does
// not fit is split.
constexpr int spare_tokens = 48;
constexpr int tokens_per_second = 20;

Progress not_a_number() {
  return {.error = Error(ErrorCode::internal, "the model's output is not a number")};
}

Impression impression_of(const compute::Choice& choice, const LanguageOdds& odds) {
  Impression sound{.no_speech_prob = choice.watched_probability};
  if (odds.empty()) return sound;
  // The weighing may lower a language's probability, but must not make noise look like English.
  const LanguageCandidate likeliest = rank_languages(odds).front();
  sound.language_prob = std::min(likeliest.probability, odds.at(likeliest.code));
  return sound;
}

}  // namespace

WhisperSequence::WhisperSequence(const WhisperAssets& assets, PieceTask task)
    : assets_(assets),
      options_(options_for(assets.config, std::move(task.options))),
      keywords_(std::exchange(options_.keywords, {})),
      is_draft_(task.is_draft),
      neighbours_(std::move(task.neighbours)),
      languages_to_skip_(std::move(task.languages_to_skip)),
      prompt_(prompt_tokens(assets, options_.prompt)),
      parts_(std::move(task.piece)),
      thin_(assets.thin_padding) {}

Progress WhisperSequence::preprocess() {
  const whisper::Shape& shape = assets_.config.shape;
  const int window = shape.encoder.positions;
  const auto length = static_cast<int>(piece().samples.size());
  if (length > window * frame_samples) return halve_piece();
  if (length == 0) return deliver_nothing();

  const audio::Loudness loudness(piece().samples);
  quiet_ = {loudness.pauses(pause_between_words), loudness.lulls(), loudness.silences()};
  const auto steady = loudness.steady_stretches();
  // The model invents text for steady noise, and can hear little that is under it.
  if (options_.guards && !steady.empty() && steady.front().length() == length)
    return deliver_nothing();
  const int sound = (length + frame_samples - 1) / frame_samples;
  encoding_.mel =
      assets_.mel.compute(piece().samples, options_.guards ? loudness.gain() : 1, 2 * window);
  encoding_.frames = thin_ ? whisper::thinned_window(sound, window, assets_.thinning)
                           : whisper::full_window(sound, window);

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

bool WhisperSequence::is_prompted() const {
  return !prompt_.empty() && !found_.prompt_dropped && !is_short_gap() &&
         found_.question != Question::is_it_speech;
}

Attempt::Settings WhisperSequence::next_settings() const {
  Attempt::Settings settings{.language = found_.likeliest_language,
                             .seeds = {options_.seed, static_cast<std::uint64_t>(piece().start),
                                       static_cast<std::uint64_t>(found_.hotter_attempts)},
                             .position_limit = position_limit_,
                             .stop_at_loop = options_.guards};
  // Nothing that the caller asks for may turn noise into speech, or speech into noise.
  if (found_.question == Question::is_it_speech) return settings;
  settings.language =
      found_.languages.empty() ? options_.language : found_.languages[found_.languages_tried].code;
  settings.translate = options_.translate;
  settings.capitalises = found_.bare.has_value();
  settings.temperature =
      options_.temperature + static_cast<float>(found_.hotter_attempts) * temperature_step;
  return settings;
}

whisper::Feed WhisperSequence::probe() {
  const SpecialTokens& special = assets_.config.tokens;
  probe_ = {special.start};
  if (scan_) return {probe_, 0, text_pages_, encoding_, &scan_->excerpt()};
  const Attempt::Settings settings = next_settings();
  const auto language = special.languages.find(settings.language);
  if (language != special.languages.end() && !is_prompted())
    probe_ = {special.start, language->second,
              settings.translate ? special.translate : special.transcribe};
  return feed({probe_, 0});
}

TokenRun WhisperSequence::uncached_prefix() const {
  const TokenRun prefix = attempt_.prefix();
  return std::ranges::equal(prefix.tokens, std::span(probe_).subspan(1)) ? TokenRun() : prefix;
}

Progress WhisperSequence::hear_probe(const compute::Choice& choice, const LanguageOdds& odds) {
  if (!std::isfinite(choice.logprob)) return not_a_number();
  if (scan_) return hear_excerpt(*scan_, odds, choice.watched_probability);
  if (found_.question == Question::first_impression) {
    found_.sound = impression_of(choice, odds);
    if (is_short_gap() && !may_be_speech(found_.sound)) return deliver_nothing();
    choose_languages(odds);
    if (parts_.gap().value_or(Gap()).is_misheard &&
        (!has_plain_language(found_.sound) ||
         found_.languages.front().code == parts_.texts().back().language)) {
      return deliver_nothing();
    }
    // Only a whole piece is skipped. Of its parts and gaps, the other model may have missed some.
    const auto skipped = std::exchange(languages_to_skip_, {});
    if (found_.main_language.empty() &&
        std::ranges::count(skipped, found_.languages.front().code) > 0)
      return deliver_nothing();
    // A draft's words cannot be taken back, and a draft is never tried in a second language.
    if (is_draft_ && options_.guards && found_.languages.front().probability < 0.9F)
      return deliver_nothing();
    found_.question = Question::is_it_speech;
    if (!options_.guards || sounds_like_speech(found_.sound)) accept_as_speech();
    if (scan_) return {Need::dispatch};
  }
  attempt_ = Attempt(assets_.config.tokens, is_prompted() ? prompt_ : std::vector<std::int32_t>(),
                     next_settings());
  if (!keywords_.empty()) detours_.emplace(keywords_, *assets_.tokenizer.table());
  return {Need::decode};
}

void WhisperSequence::choose_languages(const LanguageOdds& odds) {
  found_.likeliest_language = odds.empty() ? "en" : rank_languages(odds).front().code;
  if (!options_.language.empty()) {
    found_.languages = {{options_.language, 1}};
    return;
  }
  LanguageContext context{.allowed = options_.candidate_languages, .seconds = seconds()};
  const auto alone = rank_languages(odds, context);
  if (!options_.guards) {
    const auto heard = [&](const LanguageCandidate& language) { return odds.at(language.code); };
    found_.languages = {std::ranges::max(alone, {}, heard)};
    return;
  }
  found_.language_is_in_doubt = !is_beyond_doubt(alone, seconds());
  if (is_short_gap() && found_.language_is_in_doubt) {
    found_.languages = {{parts_.texts().back().language, 1}};
    return;
  }
  if (may_change_language(alone, seconds(), changes_language_))
    found_.main_language = alone.front().code;
  // The text around a gap is no guide to its language, since the model skips what is in another.
  if (found_.language_is_in_doubt && !parts_.gap()) context.neighbours = neighbours_;
  found_.languages = rank_languages(odds, context);
  found_.languages.resize(found_.language_is_in_doubt ? std::min(alone.size(), most_languages_tried)
                                                      : 1);
}

void WhisperSequence::accept_as_speech() {
  found_.question = Question::which_language;
  if (found_.main_language.empty() || is_draft_ || !parts_.may_split()) return;
  found_.question = Question::does_its_language_change;
  scan_.emplace(encoding_);
}

Progress WhisperSequence::hear_excerpt(LanguageScan& scan, const LanguageOdds& odds,
                                       float no_speech_prob) {
  if (scan.hear(rank_languages(odds, {.allowed = options_.candidate_languages}), no_speech_prob))
    return {Need::dispatch};
  auto parts = scan.cut(piece(), found_.main_language);
  scan_.reset();
  found_.question = Question::which_language;
  if (parts.size() == 1) return {Need::dispatch};
  changes_language_ = true;
  return split_piece(std::move(parts));
}

TokenRun WhisperSequence::step_run() const {
  return detours_ && detours_->has_begun() ? detours_->run() : attempt_.last_token();
}

Progress WhisperSequence::hear_step(const compute::Choice& choice, std::span<const float> logits) {
  if (!std::isfinite(choice.logprob)) return not_a_number();
  if (detours_) {
    detours_->hear(guesses_in(logits, choice));
    if (detours_->has_begun()) return take_detour(*detours_);
  }
  const bool goes_on = attempt_.add(choice);
  if (found_.question == Question::is_it_speech &&
      opens_like_speech(found_.sound, attempt_.opening())) {
    accept_as_speech();
    // The next question usually needs the very attempt that has been begun, which then goes on.
    if (scan_ || is_prompted() || next_settings() != attempt_.settings()) return {Need::dispatch};
  }
  if (goes_on) return {Need::decode};
  if (!attempt_.reached_end_token() || found_.question == Question::is_it_speech) detours_.reset();
  return {detours_ ? Need::postprocess : Need::finalize};
}

Progress WhisperSequence::take_detour(Detours& detours) {
  if (detours.advance(attempt_)) return {Need::decode};
  detours_.reset();
  return {Need::finalize};
}

Progress WhisperSequence::hear_alignment(whisper::AttentionMap map) {
  map_ = std::move(map);
  return {Need::postprocess};
}

Progress WhisperSequence::postprocess() {
  if (detours_) {
    detours_->begin(attempt_);
    return take_detour(*detours_);
  }
  const std::vector<int> first_frames = std::exchange(map_, {}).first_frames();
  Reading reading =
      read_attempt(attempt_, first_frames, assets_.tokenizer, piece(), quiet_, found_.sound);
  reading.evidence.thinned = encoding_.frames.thinned();
  if (!options_.guards) return deliver(std::move(reading.text));
  if (found_.question == Question::is_it_speech) {
    // Without the model's own word that there is no speech, the caller should know what was left.
    if (!reads_like_speech(reading.evidence))
      return deliver_nothing(!knows_no_speech(found_.sound) && !is_short_gap());
    accept_as_speech();
    return {Need::dispatch};
  }
  if (auto bare = std::exchange(found_.bare, std::nullopt)) {
    if (!is_same_but_punctuated(reading, *bare)) reading = std::move(*bare);
  } else if (wants_punctuation(reading)) {
    found_.bare = std::move(reading);
    return {Need::dispatch};
  }
  found_.babbled = found_.babbled || (found_.languages_tried == 0 && is_babble(reading.evidence));
  // Neither is worth a second attempt: a draft is heard again, and a short gap is mostly nothing.
  if (is_draft_ || is_short_gap()) {
    const bool stands =
        !found_.babbled && (is_draft_ ? is_flawless(reading.evidence) : is_sure(reading.evidence));
    return stands ? deliver(std::move(reading.text)) : deliver_nothing();
  }
  if (found_.question == Question::which_language) return compare_languages(std::move(reading));
  return follow_verdict(std::move(reading));
}

/// The model has learnt from bare transcripts too, and keeps to the style of its first word. So it
/// mostly helps to make it begin with a capital.
bool WhisperSequence::wants_punctuation(const Reading& reading) const {
  // A prompt sets a style of its own, and a gap may lie inside a sentence.
  return !is_prompted() && !parts_.gap() && reading.evidence.words >= least_words_to_punctuate &&
         !is_repetitive(reading.evidence) && is_bare(reading.text.joined());
}

Progress WhisperSequence::compare_languages(Reading reading) {
  // A loop is likely by the model's own measure, so it counts as a poor text.
  reading.score =
      trial_score(found_.languages[found_.languages_tried],
                  is_repetitive(reading.evidence) ? doubtful_logprob : reading.text.avg_logprob);
  const Reading& best = keep_if_best(std::move(reading));
  ++found_.languages_tried;
  if (found_.languages_tried < found_.languages.size() &&
      is_worth_a_trial(found_.languages[found_.languages_tried], best.score)) {
    return {Need::dispatch};
  }
  Reading winner = take_best();
  found_.languages = {{winner.text.language, 1}};
  found_.languages_tried = 0;
  found_.question = Question::which_text;
  return follow_verdict(std::move(winner));
}

Progress WhisperSequence::follow_verdict(Reading reading) {
  if (auto echo = std::exchange(found_.echo, std::nullopt);
      echo && !reading.evidence.has_gap &&
      are_alike(bare_word(echo->text.joined()), bare_word(reading.text.joined()))) {
    return deliver_speech(std::move(*echo));
  }
  switch (judge(reading.evidence)) {
    case Verdict::retry_without_prompt:
      if (!is_repetitive(reading.evidence)) found_.echo = std::move(reading);
      found_.prompt_dropped = true;
      return {Need::dispatch};
    case Verdict::retry_with_full_window:
      found_.best.reset();
      return encode_afresh(false);
    case Verdict::retry_in_halves:
      if (parts_.may_split()) return halve_piece();
      return is_repetitive(reading.evidence) ? retry_hotter(std::move(reading))
                                             : deliver_speech(std::move(reading));
    case Verdict::retry_hotter:
      return retry_hotter(std::move(reading));
    case Verdict::accept:
      break;
  }
  return deliver_speech(std::move(reading));
}

Progress WhisperSequence::retry_hotter(Reading reading) {
  const bool hottest = reading.text.temperature + temperature_step > 1.001F;
  // If all texts are poor, the one of the lowest temperature is kept, unless it loops. The
  // likeliest would be a worse choice, since it is often a stock phrase.
  reading.score = -reading.text.temperature - (is_repetitive(reading.evidence) ? 100.0F : 0.0F);
  keep_if_best(std::move(reading));
  if (hottest) return deliver_speech(take_best());
  ++found_.hotter_attempts;
  return {Need::dispatch};
}

const Reading& WhisperSequence::keep_if_best(Reading reading) {
  if (found_.best && reading.score <= found_.best->score) return *found_.best;
  return found_.best.emplace(std::move(reading));
}

Reading WhisperSequence::take_best() {
  return std::exchange(found_.best, std::nullopt).value_or(Reading());
}

void WhisperSequence::add_neighbour(const std::string& language) {
  if (std::ranges::count(neighbours_, language) == 0) neighbours_.push_back(language);
}

Progress WhisperSequence::halve_piece() {
  auto [first, second] = audio::halve(piece());
  return split_piece({std::move(first), std::move(second)});
}

Progress WhisperSequence::split_piece(std::vector<audio::Piece> parts) {
  if (!found_.languages.empty() && !found_.language_is_in_doubt)
    add_neighbour(found_.languages.front().code);
  parts_.split(std::move(parts));
  found_ = {};
  return encode_afresh(assets_.thin_padding);
}

Progress WhisperSequence::deliver_speech(Reading reading) {
  PieceText& text = reading.text;
  if (reading.evidence.different_words == 0 ||
      (found_.babbled && !outweighs_babble(reading.evidence))) {
    text.words.clear();
    text.warnings = {no_text_warning(text.start, text.end)};
    reading.gaps.clear();
  } else if (!found_.main_language.empty() && !parts_.gap()) {
    // The scan misses a language that the rest of the piece drowns out. These go first, since they
    // replace words.
    const auto misheard =
        misheard_gaps(text.words, text.start, static_cast<int>(piece().samples.size()));
    reading.gaps.insert(reading.gaps.begin(), misheard.begin(), misheard.end());
  }
  if (found_.language_is_in_doubt) {
    text.doubtful_sound = piece();
  } else if (!text.words.empty()) {
    add_neighbour(text.language);
  }
  return deliver(std::move(text), reading.gaps);
}

Progress WhisperSequence::deliver_nothing(bool warns) {
  const double start = seconds_of(piece().start);
  PieceText text{start, start + seconds(), piece().overlaps_next, options_.language};
  if (warns) text.warnings = {no_text_warning(text.start, text.end)};
  return deliver(std::move(text));
}

Progress WhisperSequence::deliver(PieceText text, std::span<const Gap> gaps) {
  text.translated = options_.translate;
  respell(text.words, keywords_);
  if (!parts_.gap()) finish_reason_ = attempt_.finish_reason();
  parts_.finish(std::move(text), gaps);
  found_ = {};
  Progress progress = encode_afresh(assets_.thin_padding);
  if (!parts_.are_done()) return progress;
  progress.next = Need::nothing;
  progress.finish_reason = finish_reason_;
  progress.outputs.emplace_back(std::move(parts_.texts()));
  return progress;
}

Progress WhisperSequence::encode_afresh(bool thin) {
  thin_ = thin;
  encoding_ = {};
  text_pages_.reset();
  return {Need::preprocess};
}

}  // namespace troupe::speech
