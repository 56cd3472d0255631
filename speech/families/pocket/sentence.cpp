#include "speech/families/pocket/sentence.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/printable.hpp"
#include "speech/families/pocket/stored_voice.hpp"
#include "speech/families/pocket/voice_order.hpp"
#include "speech/seeds.hpp"
#include "text/aloud/words.hpp"

namespace troupe::speech {
namespace {

/// Before speech starts, some voices seem to have ended.
constexpr int frames_before_end = 6;
/// The model tells of the end a little early, and more so for a text of few words.
constexpr int few_words = 4;
constexpr int frames_after_few_words = 5;
constexpr int frames_after_more_words = 3;
/// A part fades in and out over 5 ms, so that a join does not click.
constexpr int fades_per_second = 200;

bool are_numbers(std::span<const float> values) {
  return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

Progress no_numbers() {
  return {.error = Error(ErrorCode::internal, "the voice gave values that are not numbers")};
}

void fade_from(const auto& edge, int length) {
  for (int i = 0; i < length; ++i)
    edge[i] *= static_cast<float>(i) / static_cast<float>(length - 1);
}

}  // namespace

int frame_limit(int tokens, const pocket::Shape& shape) {
  const int thirds = 3 * shape.samples_per_frame;
  return ((tokens + 6) * shape.sample_rate + thirds - 1) / thirds;
}

std::vector<float> noise_of_frame(std::uint64_t seed, std::uint64_t sentence, std::uint64_t part,
                                  std::uint64_t frame, int size, float deviation) {
  std::vector<float> noise(size);
  for (std::uint64_t i = 0; i < noise.size(); ++i) {
    // The transform of Box and Muller.
    const auto uniform = [&](std::uint64_t which) -> double {
      return uniform_from({seed, sentence, part, frame, i, which});
    };
    noise[i] = static_cast<float>(deviation * std::sqrt(-2 * std::log(1 - uniform(0))) *
                                  std::cos(2 * std::numbers::pi * uniform(1)));
  }
  return noise;
}

Progress PocketSentence::preprocess() {
  find_voice();
  const std::string words =
      text::spoken_words(task_.text, assets_.files.language(), task_.options.lexicon);
  texts_ = parts_of_sentence(words, assets_.files.config().text, assets_.tokenizer);
  return {texts_.empty() ? Need::nothing : await_voice()};
}

void PocketSentence::find_voice() {
  const VoiceOrder order(*task_.voice);
  const pocket::Shape& shape = assets_.shape();
  if (order.is_cloned()) {
    if (!assets_.can_clone) {
      throw Error(
          ErrorCode::invalid_input,
          "these weights cannot clone a voice. For those that can, accept the terms at "
          "https://huggingface.co/kyutai/pocket-tts, set HF_TOKEN, and load the voice again");
    }
    voice_ = assets_.voices.find_or_add(order.key());
    voice_positions_ = order.frames(shape.samples_per_frame) + (shape.marks_voice_start ? 1 : 0);
    return;
  }
  const auto& names = assets_.files.voices();
  std::string name = order.stored_name();
  if (name.empty() && !names.empty()) name = names.front();
  const auto file = assets_.files.fetch_voice(name, {});
  voice_ = assets_.voices.find_or_add(name);
  const std::scoped_lock lock(voice_->reading);
  if (!voice_->prompt()) assets_.voices.complete(*voice_, read_stored_voice(file, shape.backbone));
  voice_positions_ = voice_->prompt()->positions;
}

Need PocketSentence::await_voice() {
  prompt_ = voice_->prompt();
  return prompt_ ? Need::dispatch : Need::prepare;
}

int PocketSentence::positions_for(const TextPart& text) const {
  const auto tokens = static_cast<int>(text.tokens.size());
  return voice_positions_ + tokens + frame_limit(tokens, assets_.shape());
}

std::size_t PocketSentence::cache_bytes() const {
  int most = 0;
  for (const TextPart& text : texts_) most = std::max(most, positions_for(text));
  return assets_.cache_bytes(most);
}

std::vector<float> PocketSentence::next_noise() const {
  const float usual = std::sqrt(assets_.files.config().temperature);
  return noise_of_frame(task_.options.seed, task_.index, parts_done_, part_.frames_drawn,
                        assets_.shape().latent, task_.options.noise_scale.value_or(usual));
}

pocket::LanguageModel::Start PocketSentence::start(pocket::LanguageModel& language_model,
                                                   pocket::MimiDecoder& decoder) {
  const TextPart& text = texts_[parts_done_];
  part_ = {.backbone = language_model.open(compute::pages_for(positions_for(text))),
           .decoder = decoder.open(),
           .frames_left = frame_limit(static_cast<int>(text.tokens.size()), assets_.shape())};
  return {part_.backbone, *prompt_, text.tokens, next_noise()};
}

pocket::LanguageModel::Step PocketSentence::step() {
  return {part_.backbone, part_.last_latent, next_noise()};
}

/// A listener's first frame is sent alone. Each later stretch is at most half of what has been
/// sent, so that it comes in time even when the device is busy with others.
int PocketSentence::stretch_frames() const {
  constexpr int most = pocket::MimiDecoder::most_frames;
  const bool starts_reply = task_.is_played && task_.index == 0 && parts_done_ == 0;
  return starts_reply ? std::clamp(part_.frames_heard / 2, 1, most) : most;
}

Progress PocketSentence::hear_frame(pocket::Frame frame) {
  if (!are_numbers(frame.latent) || !std::isfinite(frame.end_logit)) return no_numbers();
  const PocketConfig& config = assets_.files.config();
  if (!part_.has_seen_end && part_.frames_drawn >= frames_before_end &&
      frame.end_logit > config.end_threshold) {
    part_.has_seen_end = true;
    const int usual =
        texts_[parts_done_].words <= few_words ? frames_after_few_words : frames_after_more_words;
    part_.frames_left = std::min(part_.frames_left, config.frames_after_end.value_or(usual));
  }
  ++part_.frames_drawn;
  --part_.frames_left;
  part_.unheard.insert(part_.unheard.end(), frame.latent.begin(), frame.latent.end());
  const bool is_full = part_.unheard.size() == stretch_frames() * frame.latent.size();
  part_.last_latent = std::move(frame.latent);
  return {is_full || part_.frames_left == 0 ? Need::finalize : Need::decode};
}

Progress PocketSentence::hear_sound(std::vector<float> samples) {
  if (!are_numbers(samples)) return no_numbers();
  const int rate = assets_.shape().sample_rate;
  if (std::exchange(part_.frames_heard, part_.frames_drawn) == 0)
    fade_from(samples.begin(), rate / fades_per_second);
  part_.unheard.clear();

  Progress progress{Need::decode};
  std::string warning;
  if (part_.frames_left == 0) {
    fade_from(samples.rbegin(), rate / fades_per_second);
    if (!part_.has_seen_end) {
      progress.finish_reason = "max_step";
      const int seconds = part_.frames_drawn * assets_.shape().samples_per_frame / rate;
      warning = "the voice did not come to an end, and was stopped after " +
                std::to_string(seconds) + " s, in \"" + base::printable(texts_[parts_done_].text) +
                "\"; another seed may help";
    }
    part_ = {};
    progress.next = ++parts_done_ < texts_.size() ? Need::dispatch : Need::nothing;
  }
  for (float& sample : samples) sample = std::clamp(sample, -1.0F, 1.0F);
  add_stretch(progress, {std::move(samples), rate, task_.index, {}, std::move(warning)});
  return progress;
}

}  // namespace troupe::speech
