#include "speech/families/parakeet/sequence.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/ascii.hpp"
#include "speech/asr/keywords/respelling.hpp"
#include "speech/families/parakeet/languages.hpp"
#include "speech/families/parakeet/reading.hpp"
#include "speech/seeds.hpp"

namespace troupe::speech {
namespace {

/// The model can give no text at all for a clip that is mostly silence, and silence costs time.
constexpr int silence_kept = audio::samples_in(0.2);
/// The mean for speech in its languages is seldom below -0.3, and for others seldom above -0.4.
constexpr float unsure_logprob = -0.45F;
/// Of the many hearings that music gets, one will give a few words that pass for sure, but not for
/// as sure as this.
constexpr float usual_logprob = -0.3F;
constexpr std::size_t few_words = 3;
/// Noise comes out as one word below this. A real word, even a lone letter in hiss, seldom does.
constexpr float noise_logprob = -0.65F;
/// Less sound than this is a click, and no word.
constexpr int shortest_word = audio::samples_in(0.25);
/// Where speakers or languages change, the model can pass over a whole piece, yet hear its halves.
constexpr int shortest_to_halve = audio::samples_in(8);

SoundWarning warning_for(const PieceText& text, std::string_view what) {
  return {text.start, text.end,
          sound_between(text.start, text.end)
              .append(what)
              .append("; it may be noise, unclear speech, or a language that Parakeet lacks")};
}

}  // namespace

ParakeetSequence::ParakeetSequence(const ParakeetAssets& assets, PieceTask task)
    : assets_(assets),
      options_(std::move(task.options)),
      keywords_(std::exchange(options_.keywords, {})),
      is_draft_(task.is_draft),
      neighbours_(std::move(task.neighbours)),
      languages_(allowed_languages(assets.languages, options_)),
      parts_(std::move(task.piece)) {
  if (options_.translate)
    throw Error(ErrorCode::invalid_input,
                "Parakeet does not translate; use a Whisper model such as small");
  if (!base::trimmed(options_.prompt).empty())
    throw Error(
        ErrorCode::invalid_input,
        "Parakeet takes no prompt; give names as keywords, or use a Whisper model such as small");
  for (const std::string& code : languages_) scripts_ |= text::scripts_of_language(code);
}

Progress ParakeetSequence::preprocess() {
  if (is_decoded_) finish_part();
  while (!parts_.are_done()) {
    if (std::ssize(piece().samples) > audio::longest_piece) {
      split(audio::halve(piece()));
    } else if (start_part()) {
      return {Need::prepare};
    } else {
      finish_part();
    }
  }
  return {.outputs = {std::move(parts_.texts())}, .finish_reason = "eos_argmax"};
}

bool ParakeetSequence::start_part() {
  const ParakeetConfig& config = assets_.config;
  const std::span whole = piece().samples;
  heard_ = options_.guards ? audio::Condensed(whole, silence_kept)
                           : audio::Condensed(static_cast<int>(whole.size()));
  if (heard_.length() < 2 * config.mel.hop) return false;
  std::vector<float> samples = heard_.samples_from(whole);
  const float gain = options_.guards ? audio::Loudness(samples).gain() : 1;
  if (options_.guards) samples.resize(samples.size() + closing_silence);
  encoding_.mel = assets_.mel.compute(samples, gain);
  frames_ = config.frames_for(static_cast<int>(samples.size()));
  return true;
}

std::size_t ParakeetSequence::cache_bytes() const {
  return assets_.page_bytes * compute::pages_for(frames_);
}

std::vector<parakeet::Decoding*> ParakeetSequence::decodings() {
  if (!walk_) {
    walk_ = std::make_unique<Walk>(std::exchange(encoding_, {}).frames,
                                   assets_.config.shape.decoder, keywords_, *assets_.tokens);
  }
  return walk_->decodings(
      {.mask = static_cast<int>(scripts_),
       .temperature = options_.temperature,
       .uniform = uniform_from({options_.seed, static_cast<std::uint64_t>(piece().start),
                                static_cast<std::uint64_t>(walk_->frame()), walk_->tokens()})});
}

Progress ParakeetSequence::hear_step(std::span<const parakeet::Outlook> outlooks) {
  for (const parakeet::Outlook& outlook : outlooks) {
    if (!std::isfinite(outlook.choice.logprob))
      return {.error = Error(ErrorCode::internal, "the model's output is not a number")};
  }
  return go_on(walk_->hear(outlooks));
}

Progress ParakeetSequence::postprocess() { return go_on(walk_->begin_search()); }

Progress ParakeetSequence::go_on(Need need) {
  is_decoded_ = need == Need::preprocess;
  if (is_decoded_) emissions_ = std::exchange(walk_, nullptr)->emissions();
  return {need};
}

void ParakeetSequence::finish_part() {
  const auto length = static_cast<int>(piece().samples.size());
  const double start = audio::seconds_of(piece().start);
  PieceText text{
      .start = start,
      .end = start + audio::seconds_of(length),
      .overlaps_next = piece().overlaps_next,
      .language = options_.language,
      .words = words_of(emissions_, assets_.tokens, heard_, assets_.config.frame_samples()),
      .temperature = options_.temperature,
      .avg_logprob = mean_logprob(emissions_)};
  if (options_.guards) drop_guessed_ending(text.words, heard_);
  respell(text.words, keywords_);
  text.compression_ratio = compression_ratio(text.joined());
  std::vector<Gap> gaps;
  int sound = 0;
  if (options_.guards && is_decoded_ && !is_draft_) {
    const auto lulls = audio::Loudness(piece().samples).lulls();
    gaps = open_gaps(text.words, lulls, length);
    sound = sound_in({0, length}, lulls);
  }
  for (DecodedWord& decoded : text.words) {
    decoded.word.start += start;
    decoded.word.end += start;
  }
  emissions_.clear();
  is_decoded_ = false;
  // A short gap that gives no text is mostly a breath, or a word that was drawn out.
  const bool is_short_gap = !parts_.gap().value_or(Gap{.is_long = true}).is_long;
  judge(std::move(text), gaps, sound >= shortest_word && !is_short_gap);
}

void ParakeetSequence::split(std::array<audio::Piece, 2> halves) {
  parts_.split({std::move(halves[0]), std::move(halves[1])});
}

void ParakeetSequence::judge(PieceText text, std::span<const Gap> gaps, bool may_be_speech) {
  const auto length = static_cast<int>(piece().samples.size());
  const bool is_unsure = options_.guards && text.avg_logprob < unsure_logprob;
  // A draft's words cannot be taken back, and sound that the model first passed over is mostly
  // noise.
  const bool was_passed_over = parts_.gap() || is_halved_;
  const bool is_noise = text.avg_logprob < noise_logprob && text.words.size() == 1;
  const bool is_stray = was_passed_over && may_be_speech && text.words.size() <= few_words &&
                        text.avg_logprob < usual_logprob;
  if (is_stray || (is_unsure && (is_draft_ || was_passed_over || is_noise))) text.words.clear();
  if (text.words.empty()) {
    if (!may_be_speech) return parts_.finish(std::move(text));
    if (length >= shortest_to_halve && parts_.may_split()) {
      is_halved_ = true;
      return split(audio::cut_apart(piece(), {length / 3, length * 2 / 3}));
    }
    text.warnings = {warning_for(text, " gave no text")};
    return parts_.finish(std::move(text));
  }
  if (is_unsure) text.warnings = {warning_for(text, " gave doubtful text")};
  const bool is_language_sure = name_languages(
      text, languages_, parts_.gap() ? std::vector{parts_.texts().back().language} : neighbours_);
  if (!is_language_sure) text.doubtful_sound = piece();
  parts_.finish(std::move(text), gaps);
}

}  // namespace troupe::speech
