#include "speech/whisper/sequence.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace troupe::speech {
namespace {

constexpr int frame_samples = 2 * audio::mel_hop;
constexpr int longest_prefix = 4;  // Start, language, task, no timestamps.
constexpr float temperature_step = 0.2F;
constexpr int pause_between_words = audio::samples_in(1);
constexpr int gap_margin = audio::samples_in(0.3);  // The words beside a gap may reach into it.

// Room for text is reserved by the length of the sound. Denser speech is split.
constexpr int spare_tokens = 48;
constexpr int tokens_per_second = 20;

double seconds_of(std::int64_t samples) {
  return static_cast<double>(samples) / speech_sample_rate;
}

/// A number in [0, 1) that depends on these values alone, mixed as in SplitMix64.
float uniform_from(std::initializer_list<std::uint64_t> values) {
  std::uint64_t state = 0;
  for (const std::uint64_t value : values) {
    state += value + 0x9E3779B97F4A7C15U;
    state = (state ^ (state >> 30)) * 0xBF58476D1CE4E5B9U;
    state = (state ^ (state >> 27)) * 0x94D049BB133111EBU;
    state ^= state >> 31;
  }
  return static_cast<float>(state >> 40) * 0x1p-24F;
}

void require_ability(const WhisperConfig& config, const TranscriptionOptions& options) {
  const std::string& language = options.language;
  if (config.multilingual()) {
    if (language.empty() || config.tokens.languages.contains(language)) return;
    throw Error(ErrorCode::invalid_input, "this model does not know " + language_name(language));
  }
  if (options.translate || (!language.empty() && language != "en")) {
    throw Error(ErrorCode::invalid_input,
                "this model only transcribes English; use one without \".en\" in its name");
  }
}

/// The prompt's end, in at most half of the decoder's positions.
std::vector<std::int32_t> prompt_tokens(const WhisperAssets& assets, const std::string& prompt) {
  constexpr const char* blanks = " \t\r\n";
  const auto first = prompt.find_first_not_of(blanks);
  if (first == std::string::npos) return {};
  std::string spaced(1, ' ');
  spaced.append(prompt, first, prompt.find_last_not_of(blanks) + 1 - first);
  auto tokens = assets.tokenizer.encode(spaced);
  std::erase_if(tokens, [&](int id) { return id >= assets.config.tokens.end; });
  const std::ptrdiff_t room = assets.config.shape.decoder.positions / 2 - 1;
  tokens.erase(tokens.begin(), tokens.end() - std::min(std::ssize(tokens), room));
  tokens.insert(tokens.begin(), assets.config.tokens.start_of_prompt);
  return tokens;
}

}  // namespace

WhisperSequence::WhisperSequence(const WhisperAssets& assets, PieceTask task)
    : assets_(assets),
      options_(std::move(task.options)),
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

  const audio::Loudness loudness(samples());
  pauses_ = loudness.pauses(pause_between_words);
  const int sound = (length + frame_samples - 1) / frame_samples;
  encoding_.mel = assets_.mel.compute(samples(), loudness.gain(), 2 * window);
  encoding_.frames =
      thin_ ? whisper::thinned_window(sound, window) : whisper::full_window(sound, window);

  const auto likely = static_cast<int>(prompt_.size()) + longest_prefix + spare_tokens +
                      static_cast<int>(tokens_per_second * seconds_of(length));
  const int reserved = compute::pages_for(likely) * compute::page_positions;
  position_limit_ = options_.guards ? std::min(reserved, shape.decoder.positions)
                                    : shape.decoder.positions;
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

whisper::Feed WhisperSequence::feed(int first, int count) const {
  return {std::span(attempt_.tokens).subspan(first, count), first, text_pages_, encoding_};
}

whisper::Feed WhisperSequence::probe_feed() const {
  return {{&assets_.config.tokens.start, 1}, 0, text_pages_, encoding_};
}

compute::SamplingRule WhisperSequence::probe_rule() const {
  return {.mask = languages_only, .watched_token = assets_.config.tokens.no_speech};
}

Progress WhisperSequence::hear_probe(const compute::Choice& choice) {
  const SpecialTokens& special = assets_.config.tokens;
  attempt_ = {prompt_, 0, {}, options_.language, {}};
  for (const auto& [code, id] : special.languages) {
    if (attempt_.language.empty() && id == choice.token) attempt_.language = code;
  }
  auto& tokens = attempt_.tokens;
  tokens.push_back(special.start);
  // A choice outside the mask comes only from logits that are not numbers, which the first step
  // reports.
  if (const auto language = special.languages.find(attempt_.language);
      language != special.languages.end()) {
    tokens.push_back(language->second);
    tokens.push_back(options_.translate ? special.translate : special.transcribe);
  }
  tokens.push_back(special.no_timestamps);
  attempt_.prefix_size = static_cast<int>(tokens.size());
  attempt_.evidence = {
      .seconds = seconds_of(std::ssize(piece().samples)),
      .thinned = encoding_.frames.thinned(),
      .temperature = options_.temperature + static_cast<float>(hotter_attempts_) * temperature_step,
      .no_speech_prob = choice.watched_probability,
      };
  if (assets_.config.multilingual()) attempt_.evidence.language_prob = std::exp(choice.logprob);
  if (!unconfirmed_) return {Need::decode};
  if (getenv("TRACE")) fprintf(stderr, "  gap %.1f ns=%.2f lp=%.2f\n", samples().size()/16000., choice.watched_probability, std::exp(choice.logprob));
  if (sounds_like_speech(attempt_.evidence)) return halve_piece();
  gaps_.pop_back();
  return check_next_gap();
}

whisper::Feed WhisperSequence::prefix_feed() const {
  const int probed = prompt_.empty() ? 1 : 0;
  return feed(probed, attempt_.prefix_size - 1 - probed);
}

whisper::Feed WhisperSequence::step_feed() const {
  return feed(static_cast<int>(attempt_.tokens.size()) - 1, 1);
}

compute::SamplingRule WhisperSequence::step_rule() const {
  const std::size_t position = attempt_.logprobs.size();
  return {.mask = position == 0 ? first_text : later_text,
          .temperature = attempt_.evidence.temperature,
          .uniform = uniform_from({options_.seed, static_cast<std::uint64_t>(piece().start),
                                   static_cast<std::uint64_t>(hotter_attempts_), position})};
}

Progress WhisperSequence::hear_step(const compute::Choice& choice) {
  if (!std::isfinite(choice.logprob)) {
    return {.error = Error(ErrorCode::internal, "the model's output is not a number")};
  }
  Evidence& evidence = attempt_.evidence;
  if (attempt_.logprobs.empty()) evidence.words_prob = choice.allowed_probability;
  attempt_.logprobs.push_back(choice.logprob);
  if (choice.token == assets_.config.tokens.end) return {Need::finalize};
  attempt_.tokens.push_back(choice.token);
  evidence.looped =
      options_.guards && is_looping(std::span(attempt_.tokens).subspan(attempt_.prefix_size));
  evidence.ran_out_of_tokens = std::ssize(attempt_.tokens) >= position_limit_;
  return {evidence.looped || evidence.ran_out_of_tokens ? Need::finalize : Need::decode};
}

whisper::Feed WhisperSequence::alignment_feed() const {
  const int first = attempt_.prefix_size - 1;
  return feed(first, static_cast<int>(attempt_.tokens.size()) - first);
}

PieceText WhisperSequence::read_text(const whisper::AttentionMap& map) {
  Evidence& evidence = attempt_.evidence;
  // The row that reads one token attends to where the next is spoken.
  const std::vector<int> frames = map.first_frames();
  std::vector<TimedToken> timed;
  std::string bytes;
  for (std::size_t i = 0; i + 1 < frames.size(); ++i) {
    const int id = attempt_.tokens[attempt_.prefix_size + i];
    timed.push_back({id, attempt_.logprobs[i], seconds_of(frames[i] * frame_samples),
                     seconds_of(frames[i + 1] * frame_samples)});
    bytes += assets_.tokenizer.bytes(id);
  }
  std::vector<DecodedWord> words = group_words(timed, assets_.tokenizer);
  trim_pauses(words, pauses_);

  const auto& logprobs = attempt_.logprobs;
  evidence.avg_logprob =
      std::accumulate(logprobs.begin(), logprobs.end(), 0.0F) / static_cast<float>(logprobs.size());
  evidence.compression_ratio = compression_ratio(bytes);
  evidence.has_words = !bare_word(bytes).empty();
  gaps_ = unexplained_gaps(words, pauses_, static_cast<int>(piece().samples.size()));
  evidence.has_gap = !gaps_.empty();
  if (getenv("TRACE")) fprintf(stderr, "@%.1f %.1fs thin=%d T=%.1f ns=%.2f wp=%.2f lp=%.2f(%s) avg=%.2f cr=%.1f loop=%d out=%d un=%.1f v=%d %s\n", seconds_of(piece().start), evidence.seconds, evidence.thinned, evidence.temperature, evidence.no_speech_prob, evidence.words_prob, evidence.language_prob.value_or(0), attempt_.language.c_str(), evidence.avg_logprob, evidence.compression_ratio, evidence.looped, evidence.ran_out_of_tokens, (double)gaps_.size(), (int)judge(evidence), bytes.c_str());

  const double start = seconds_of(piece().start);
  for (DecodedWord& decoded : words) {
    decoded.word.start += start;
    decoded.word.end += start;
  }
  return {start,
          start + evidence.seconds,
          piece().overlaps_next,
          attempt_.language,
          std::move(words),
          evidence.temperature,
          evidence.avg_logprob,
          evidence.compression_ratio,
          evidence.no_speech_prob};
}

Progress WhisperSequence::conclude(const whisper::AttentionMap& map) {
  PieceText text = read_text(map);
  switch (options_.guards ? judge(attempt_.evidence) : Verdict::accept) {
    case Verdict::retry_with_full_window:
      thin_ = false;
      return start_afresh();
    case Verdict::retry_in_halves:
      return halve_piece();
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
  const Evidence& evidence = attempt_.evidence;
  const float score = evidence.avg_logprob - (is_repetitive(evidence) ? 100.0F : 0.0F);
  if (!best_ || score > best_->first) best_.emplace(score, std::move(text));
  if (evidence.temperature + temperature_step > 1.001F) return deliver(std::move(best_->second));
  ++hotter_attempts_;
  return {Need::dispatch};
}

Progress WhisperSequence::check_next_gap() {
  if (gaps_.empty() && unconfirmed_) return deliver(std::move(*unconfirmed_));
  thin_ = assets_.thin_padding;
  return start_afresh();
}

Progress WhisperSequence::halve_piece() {
  unconfirmed_.reset();
  auto [first, second] = audio::halve(piece());
  pieces_.front() = std::move(second);
  pieces_.push_front(std::move(first));
  thin_ = assets_.thin_padding;
  return start_afresh();
}

Progress WhisperSequence::deliver(PieceText text) {
  if (!text.words.empty()) options_.language = text.language;
  unconfirmed_.reset();
  pieces_.pop_front();
  thin_ = assets_.thin_padding;
  Progress progress = start_afresh();
  if (pieces_.empty()) progress.next = Need::nothing;
  progress.outputs.emplace_back(std::move(text));
  return progress;
}

Progress WhisperSequence::start_afresh() {
  encoding_ = {};
  text_pages_.reset();
  hotter_attempts_ = 0;
  best_.reset();
  return {Need::preprocess};
}

}  // namespace troupe::speech
