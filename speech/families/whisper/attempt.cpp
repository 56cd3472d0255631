#include "speech/families/whisper/attempt.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/utf8.hpp"
#include "speech/seeds.hpp"
#include "text/unicode.hpp"
#include "troupe/stop_rule.hpp"

namespace troupe::speech {
namespace {

constexpr double frame_seconds = audio::seconds_of(2 * audio::mel_hop);

bool begins_with_small_letter(std::string_view token) {
  if (token.starts_with(' ')) token.remove_prefix(1);
  return !token.empty() && text::is_small_letter(base::first_character(token).code.value_or(0));
}

}  // namespace

std::vector<float> make_masks(const WhisperAssets& assets) {
  const WhisperConfig& config = assets.config;
  constexpr float forbidden = -std::numeric_limits<float>::infinity();
  const std::size_t size = config.shape.vocabulary;
  std::vector<float> masks(mask_count * size, forbidden);
  const auto row = [&](Mask mask) { return std::span(masks).subspan(mask * size, size); };
  for (const auto& [code, id] : config.tokens.languages) row(languages_only)[id] = 0;
  if (!config.multilingual()) row(languages_only)[config.tokens.no_timestamps] = 0;
  for (const Mask mask : {first_text, later_text}) {
    std::ranges::fill(row(mask).first(config.tokens.end + 1), 0);
    // Beyond the special tokens are the timestamps, which have no text, and what a fine-tune added.
    for (int id = config.tokens.no_timestamps + 1; id < config.shape.vocabulary; ++id) {
      if (!assets.tokenizer.bytes(id).empty()) row(mask)[id] = 0;
    }
    for (const auto& [code, id] : config.tokens.languages) row(mask)[id] = forbidden;
    for (const int id : config.suppressed) row(mask)[id] = forbidden;
  }
  for (const int id : config.suppressed_at_start) row(first_text)[id] = forbidden;
  std::ranges::copy(row(first_text), row(first_text_capitalised).begin());
  for (int id = 0; id < config.tokens.end; ++id) {
    if (begins_with_small_letter(assets.tokenizer.bytes(id)))
      row(first_text_capitalised)[id] = forbidden;
  }
  return masks;
}

std::vector<std::int32_t> prompt_tokens(const WhisperAssets& assets, const std::string& prompt) {
  constexpr const char* blanks = " \t\r\n";
  const auto first = prompt.find_first_not_of(blanks);
  if (first == std::string::npos) return {};
  std::string spaced(1, ' ');
  spaced.append(prompt, first, prompt.find_last_not_of(blanks) + 1 - first);
  auto tokens = assets.tokenizer.encode(spaced);
  // A tokenizer that does not belong to the model must not reach past its embeddings.
  std::erase_if(tokens, [&](int id) { return id >= assets.config.tokens.end; });
  const std::ptrdiff_t room = assets.config.shape.decoder.positions / 2 - 1;
  tokens.erase(tokens.begin(), tokens.end() - std::min(std::ssize(tokens), room));
  tokens.insert(tokens.begin(), assets.config.tokens.start_of_prompt);
  return tokens;
}

Attempt::Attempt(const SpecialTokens& special, std::vector<std::int32_t> prompt, Settings settings)
    : settings_(std::move(settings)),
      end_token_(special.end),
      tokens_(std::move(prompt)),
      prompt_size_(static_cast<int>(tokens_.size())) {
  tokens_.push_back(special.start);
  if (!special.languages.empty()) {
    tokens_.push_back(special.languages.at(settings_.language));
    tokens_.push_back(settings_.translate ? special.translate : special.transcribe);
  }
  tokens_.push_back(special.no_timestamps);
  text_start_ = static_cast<int>(tokens_.size());
}

TokenRun Attempt::run(int first, std::size_t end) const {
  return {std::span(tokens_).first(end).subspan(first), first};
}

TokenRun Attempt::prefix() const { return run(prompt_size_ == 0 ? 1 : 0, text_start_ - 1); }

TokenRun Attempt::last_token() const {
  return run(static_cast<int>(tokens_.size()) - 1, tokens_.size());
}

TokenRun Attempt::text_to_align() const { return run(text_start_ - 1, tokens_.size()); }

compute::Sampler Attempt::next_sampler() const {
  const auto& [seed, piece, attempt] = settings_.seeds;
  const Mask first = settings_.capitalises ? first_text_capitalised : first_text;
  return {.mask = logprobs_.empty() ? first : later_text,
          .temperature = settings_.temperature,
          .uniform = uniform_from({seed, piece, attempt, logprobs_.size()})};
}

bool Attempt::add(const compute::Choice& choice) {
  if (logprobs_.empty()) opening_ = {choice.allowed_probability, std::exp(choice.logprob)};
  const StopRule rule{.max_steps = settings_.position_limit - text_start_};
  const bool at_end = choice.token == end_token_;
  finish_reason_ = rule.finish_reason(static_cast<int>(logprobs_.size()), at_end, false);
  logprobs_.push_back(choice.logprob);
  if (!at_end) tokens_.push_back(choice.token);
  if (finish_reason_.empty() && settings_.stop_at_loop && looped()) finish_reason_ = "early_stop";
  return finish_reason_.empty();
}

std::vector<std::int32_t> Attempt::tokens_before(int count) const {
  return {tokens_.begin(), tokens_.begin() + text_start_ + count};
}

void Attempt::replace(int begin, int end, std::span<const std::int32_t> tokens, float logprob) {
  if (std::ssize(tokens_) + std::ssize(tokens) - (end - begin) >= settings_.position_limit) return;
  const auto text = tokens_.begin() + text_start_;
  tokens_.insert(tokens_.erase(text + begin, text + end), tokens.begin(), tokens.end());
  logprobs_.insert(logprobs_.erase(logprobs_.begin() + begin, logprobs_.begin() + end),
                   tokens.size(), logprob);
}

std::vector<TimedToken> Attempt::timed_tokens(const std::vector<int>& first_frames) const {
  // At each token the decoder attends to the sound of the next one, so the times shift by one.
  std::vector<TimedToken> timed;
  for (std::size_t i = 0; i + 1 < first_frames.size(); ++i) {
    timed.push_back({tokens_[text_start_ + i], logprobs_[i], first_frames[i] * frame_seconds,
                     first_frames[i + 1] * frame_seconds});
  }
  return timed;
}

float Attempt::avg_logprob() const {
  return std::accumulate(logprobs_.begin(), logprobs_.end(), 0.0F) /
         static_cast<float>(logprobs_.size());
}

bool Attempt::echoes_prompt() const {
  return echoes(std::span(tokens_).subspan(text_start_), std::span(tokens_).first(prompt_size_));
}

bool Attempt::looped() const { return is_looping(std::span(tokens_).subspan(text_start_)); }

}  // namespace troupe::speech
