#include "speech/whisper/sequence.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <ranges>
#include <set>
#include <sstream>
#include <utility>

namespace troupe::speech {
namespace {

using audio::seconds_of;

constexpr int frame_samples = 2 * audio::mel_hop;
constexpr int most_splits = 12;  // Bounds the work that one piece can take.
constexpr std::size_t most_languages_tried = 3;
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
  const auto knows = [&](const std::string& code) {
    return config.multilingual() ? config.tokens.languages.contains(code) : code == "en";
  };
  // Of several candidates, it is enough that the model knows one.
  const auto& candidates = options.candidate_languages;
  const bool lacks_all = !candidates.empty() && std::ranges::none_of(candidates, knows);
  const std::string& language =
      options.language.empty() && lacks_all ? candidates.front() : options.language;
  if (config.multilingual()) {
    if (options.translate && !config.can_translate()) {
      throw Error(ErrorCode::invalid_input,
                  "this model does not translate: like turbo and the distilled models, it has a "
                  "shortened decoder that was trained only to transcribe; use one such as small or "
                  "large-v3");
    }
    if (language.empty() || knows(language)) return;
    throw Error(ErrorCode::invalid_input, "this model does not know " + language_name(language));
  }
  if (options.translate || (!language.empty() && !knows(language))) {
    throw Error(ErrorCode::invalid_input,
                "this model only transcribes English; use one without \".en\" in its name");
  }
}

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

std::string no_text_warning(double start, double end) {
  std::ostringstream warning;
  warning.imbue(std::locale::classic());
  warning << std::fixed << std::setprecision(1) << "the sound from " << start << " s to " << end
          << " s seems to be speech, but gave no text";
  return warning.str();
}

}  // namespace

WhisperSequence::WhisperSequence(const WhisperAssets& assets, PieceTask task)
    : assets_(assets),
      options_(with_defaults(std::move(task.options), assets.config.default_task)),
      is_draft_(task.is_draft),
      neighbours_(std::move(task.neighbours)),
      prompt_(prompt_tokens(assets, options_.prompt)),
      thin_(assets.thin_padding) {
  require_ability(assets.config, options_);
  if (!assets.config.multilingual()) options_.language = "en";
  pieces_.push_back(std::move(task.piece));
}

std::span<const float> WhisperSequence::samples() const {
  const std::span<const float> all = piece().samples;
  if (found_.question != Question::are_its_gaps_speech || !found_.best) return all;
  const audio::Stretch gap = found_.best->gaps.back();
  return all.subspan(gap.begin + gap_margin, gap.length() - 2 * gap_margin);
}

Progress WhisperSequence::preprocess() {
  const whisper::Shape& shape = assets_.config.shape;
  const int window = shape.encoder.positions;
  const auto length = static_cast<int>(samples().size());
  if (length > window * frame_samples) return halve_piece();
  if (length == 0) return deliver_nothing();

  const audio::Loudness loudness(samples());
  pauses_ = loudness.pauses(pause_between_words);
  steady_ = loudness.steady_stretches();
  // A file's cutter leaves such pieces out, but a caller may commit one.
  if (options_.guards && found_.question == Question::first_impression && !steady_.empty() &&
      steady_.front().length() == length) {
    return deliver_nothing();
  }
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

bool WhisperSequence::is_prompted() const {
  return !prompt_.empty() && !found_.prompt_dropped && found_.question != Question::is_it_speech;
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
  if (scan_) return hear_excerpt(odds);
  if (found_.question == Question::are_its_gaps_speech)
    return hear_gap(impression_of(choice, odds));
  if (found_.question == Question::first_impression) {
    found_.sound = impression_of(choice, odds);
    choose_languages(odds);
    // What a draft says cannot be taken back, and it gets no second language.
    if (is_draft_ && options_.guards && found_.languages.front().probability < 0.9F)
      return deliver_nothing();
    found_.question = Question::is_it_speech;
    if (!options_.guards || has_plain_language(found_.sound)) accept_as_speech();
    if (scan_) return {Need::dispatch};
  }
  attempt_ = Attempt(assets_.config.tokens, is_prompted() ? prompt_ : std::vector<std::int32_t>(),
                     next_settings());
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
  found_.may_change_language = may_change_language(alone, seconds());
  if (found_.language_is_in_doubt) context.neighbours = neighbours_;
  found_.languages = rank_languages(odds, context);
  found_.languages.resize(found_.language_is_in_doubt ? std::min(alone.size(), most_languages_tried)
                                                      : 1);
}

void WhisperSequence::accept_as_speech() {
  found_.question = Question::which_language;
  if (!found_.may_change_language || is_draft_ || splits_ >= most_splits) return;
  found_.question = Question::does_its_language_change;
  scan_.emplace(encoding_);
}

Progress WhisperSequence::hear_excerpt(const LanguageOdds& odds) {
  if (scan_->hear(rank_languages(odds, {.allowed = options_.candidate_languages})))
    return {Need::dispatch};
  auto parting = scan_->part(piece());
  scan_.reset();
  found_.question = Question::which_language;
  if (!parting) return {Need::dispatch};
  for (const std::string& language : parting->languages) add_neighbour(language);
  return split_piece(std::move(parting->parts));
}

Progress WhisperSequence::hear_step(const compute::Choice& choice) {
  if (!std::isfinite(choice.logprob)) return not_a_number();
  const bool goes_on = attempt_.add(choice);
  if (found_.question == Question::is_it_speech &&
      expects_words(found_.sound, attempt_.words_prob())) {
    accept_as_speech();
    // Mostly the attempt under way is the one that the next question needs.
    if (scan_ || is_prompted() || next_settings() != attempt_.settings()) return {Need::dispatch};
  }
  return {goes_on ? Need::decode : Need::finalize};
}

WhisperSequence::Reading WhisperSequence::read(const whisper::AttentionMap& map) const {
  auto words = group_words(attempt_.timed_tokens(map.first_frames()), assets_.tokenizer);
  trim_pauses(words, pauses_);
  // What is only quiet may be a second speaker, so it does not explain a gap.
  auto gaps = unexplained_gaps(words, steady_, static_cast<int>(piece().samples.size()));

  const double start = seconds_of(piece().start);
  std::set<std::string> different_words;
  for (DecodedWord& decoded : words) {
    decoded.word.start += start;
    decoded.word.end += start;
    different_words.insert(bare_word(decoded.word.text));
  }
  different_words.erase("");
  PieceText text{.start = start,
                 .end = start + seconds(),
                 .overlaps_next = piece().overlaps_next,
                 .language = attempt_.settings().language,
                 .words = std::move(words),
                 .temperature = attempt_.settings().temperature,
                 .avg_logprob = attempt_.avg_logprob(),
                 .no_speech_prob = found_.sound.no_speech_prob};
  text.compression_ratio = compression_ratio(text.joined());
  const Evidence evidence{.sound = found_.sound,
                          .seconds = seconds(),
                          .thinned = encoding_.frames.thinned(),
                          .prompted = is_prompted(),
                          .avg_logprob = text.avg_logprob,
                          .compression_ratio = text.compression_ratio,
                          .words = static_cast<int>(text.words.size()),
                          .different_words = static_cast<int>(different_words.size()),
                          .echoes_prompt = attempt_.echoes_prompt(),
                          .looped = attempt_.looped(),
                          .ran_out_of_tokens = attempt_.ran_out_of_tokens(),
                          .has_gap = !gaps.empty()};
  return {std::move(text), evidence, std::move(gaps)};
}

Progress WhisperSequence::conclude(const whisper::AttentionMap& map) {
  Reading reading = read(map);
  if (!options_.guards) return deliver(std::move(reading.text));
  if (found_.question == Question::is_it_speech) {
    if (!is_fluent(reading.evidence)) return deliver_nothing();
    accept_as_speech();
    return {Need::dispatch};
  }
  found_.babbled = found_.babbled || (found_.languages_tried == 0 && is_babble(reading.evidence));
  if (is_draft_) {
    const bool stands =
        !found_.babbled && reading.gaps.empty() && judge(reading.evidence) == Verdict::accept;
    return stands ? deliver(std::move(reading.text)) : deliver_nothing();
  }
  if (found_.question == Question::which_language) return compare_languages(std::move(reading));
  return follow_verdict(std::move(reading));
}

Progress WhisperSequence::compare_languages(Reading reading) {
  // A loop is likely by the model's own measure, so it counts as a poor text.
  reading.score = trial_score(found_.languages[found_.languages_tried],
                              is_repetitive(reading.evidence) ? -2 : reading.text.avg_logprob);
  const Reading& best = keep_if_best(std::move(reading));
  if (++found_.languages_tried < found_.languages.size() &&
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
      echo && reading.gaps.empty() &&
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
      if (splits_ < most_splits) return halve_piece();
      return is_repetitive(reading.evidence) ? retry_hotter(std::move(reading))
                                             : check_gaps(std::move(reading));
    case Verdict::retry_hotter:
      return retry_hotter(std::move(reading));
    case Verdict::accept:
      break;
  }
  return check_gaps(std::move(reading));
}

Progress WhisperSequence::retry_hotter(Reading reading) {
  const bool hottest = reading.text.temperature + temperature_step > 1.001F;
  // Here any other text beats a loop.
  reading.score = reading.text.avg_logprob - (is_repetitive(reading.evidence) ? 100.0F : 0.0F);
  keep_if_best(std::move(reading));
  if (hottest) return check_gaps(take_best());
  ++found_.hotter_attempts;
  return {Need::dispatch};
}

const WhisperSequence::Reading& WhisperSequence::keep_if_best(Reading reading) {
  if (found_.best && reading.score <= found_.best->score) return *found_.best;
  return found_.best.emplace(std::move(reading));
}

WhisperSequence::Reading WhisperSequence::take_best() {
  return std::exchange(found_.best, std::nullopt).value_or(Reading());
}

Progress WhisperSequence::check_gaps(Reading reading) {
  if (reading.gaps.empty()) return deliver_speech(std::move(reading));
  found_.question = Question::are_its_gaps_speech;
  found_.best = std::move(reading);
  return encode_afresh(assets_.thin_padding);
}

Progress WhisperSequence::hear_gap(const Impression& sound) {
  Reading reading = take_best();
  if (may_be_speech(sound)) {
    if (splits_ < most_splits) return halve_piece();
    const audio::Stretch gap = reading.gaps.back();
    reading.text.warnings.insert(reading.text.warnings.begin(),
                                 no_text_warning(seconds_of(piece().start + gap.begin),
                                                 seconds_of(piece().start + gap.end)));
  }
  reading.gaps.pop_back();
  return check_gaps(std::move(reading));
}

void WhisperSequence::add_neighbour(const std::string& language) {
  if (std::ranges::count(neighbours_, language) == 0) neighbours_.push_back(language);
}

Progress WhisperSequence::halve_piece() {
  if (!found_.languages.empty() && !found_.language_is_in_doubt)
    add_neighbour(found_.languages.front().code);
  auto [first, second] = audio::halve(piece());
  return split_piece({std::move(first), std::move(second)});
}

Progress WhisperSequence::split_piece(std::vector<audio::Piece> parts) {
  ++splits_;
  pieces_.pop_front();
  for (audio::Piece& part : std::views::reverse(parts)) pieces_.push_front(std::move(part));
  found_ = {};
  return encode_afresh(assets_.thin_padding);
}

Progress WhisperSequence::deliver_speech(Reading reading) {
  PieceText& text = reading.text;
  if (reading.evidence.different_words == 0 || (found_.babbled && !is_fluent(reading.evidence))) {
    text.words.clear();
    text.warnings = {no_text_warning(text.start, text.end)};
  }
  if (found_.language_is_in_doubt) {
    text.doubtful_sound = piece();
  } else if (!text.words.empty()) {
    add_neighbour(text.language);
  }
  return deliver(std::move(text));
}

Progress WhisperSequence::deliver_nothing() {
  const double start = seconds_of(piece().start);
  return deliver({start, start + seconds(), piece().overlaps_next, options_.language});
}

Progress WhisperSequence::deliver(PieceText text) {
  text.translated = options_.translate;
  texts_.push_back(std::move(text));
  pieces_.pop_front();
  found_ = {};
  Progress progress = encode_afresh(assets_.thin_padding);
  if (!pieces_.empty()) return progress;
  progress.next = Need::nothing;
  progress.finish_reason = attempt_.finish_reason();
  progress.outputs.emplace_back(std::move(texts_));
  return progress;
}

Progress WhisperSequence::encode_afresh(bool thin) {
  thin_ = thin;
  encoding_ = {};
  text_pages_.reset();
  return {Need::preprocess};
}

}  // namespace troupe::speech
