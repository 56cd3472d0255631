#pragma once

#include <array>

#include "speech/asr/words.hpp"
#include "speech/families/whisper/assets.hpp"
#include "speech/families/whisper/guards.hpp"

namespace troupe::speech {

/// The rows of a model's mask tensor.
enum Mask : int { languages_only, first_text, first_text_capitalised, later_text, mask_count };

/// The values of the mask tensor, with a row for each of those masks.
std::vector<float> make_masks(const WhisperAssets& assets);

/// The end of a prompt as tokens, in at most half of the decoder's positions.
std::vector<std::int32_t> prompt_tokens(const WhisperAssets& assets, const std::string& prompt);

/// Start, language, task, and no timestamps.
inline constexpr int longest_task_prefix = 4;

/// Tokens that follow one another in an attempt.
struct TokenRun {
  std::span<const std::int32_t> tokens;
  int position = 0;
};

/// One decode of one piece, token by token. It asks for no timestamp tokens: times come from
/// alignment, so the text is the same whether or not they are wanted.
class Attempt {
 public:
  struct Settings {
    std::string language;  ///< One that the model knows.
    bool translate = false;
    float temperature = 0;
    /// The sampler's random numbers depend only on these values and on the token's position.
    std::array<std::uint64_t, 3> seeds{};
    int position_limit = 0;
    bool stop_at_loop = true;
    bool capitalises = false;  ///< The text may not begin with a small letter.

    bool operator==(const Settings&) const = default;
  };

  Attempt() = default;
  Attempt(const SpecialTokens& special, std::vector<std::int32_t> prompt, Settings settings);

  /// The tokens to prefill before the first step. With no prompt, the probe has already put the
  /// start token in the KV cache.
  TokenRun prefix() const;
  TokenRun last_token() const;
  /// The text's tokens, preceded by the last token of the prefix.
  TokenRun text_to_align() const;

  compute::Sampler next_sampler() const;
  /// Returns whether the attempt goes on.
  bool add(const compute::Choice& choice);

  int text_size() const { return static_cast<int>(tokens_.size()) - text_start_; }
  /// The prefix, and the first `count` tokens of the text.
  std::vector<std::int32_t> tokens_before(int count) const;
  /// Puts `tokens` in the place of the text's from `begin` to `end`, if there is room for them.
  void replace(int begin, int end, std::span<const std::int32_t> tokens, float logprob);

  /// The text's tokens, given where alignment puts those of `text_to_align`.
  std::vector<TimedToken> timed_tokens(const std::vector<int>& first_frames) const;

  const Settings& settings() const { return settings_; }
  std::string_view finish_reason() const { return finish_reason_; }
  float avg_logprob() const;
  const Opening& opening() const { return opening_; }
  bool is_prompted() const { return prompt_size_ > 0; }
  bool echoes_prompt() const;
  bool looped() const;
  bool reached_end_token() const { return std::ssize(logprobs_) > text_size(); }
  bool ran_out_of_tokens() const { return std::ssize(tokens_) >= settings_.position_limit; }

 private:
  TokenRun run(int first, std::size_t end) const;

  Settings settings_;
  int end_token_ = 0;
  std::vector<std::int32_t> tokens_;  // The prompt, the task, and then the text.
  int prompt_size_ = 0;
  int text_start_ = 0;
  std::vector<float> logprobs_;  // Of the text, and of the end token if it came.
  Opening opening_;
  std::string_view finish_reason_;
};

}  // namespace troupe::speech
