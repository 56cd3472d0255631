#pragma once

#include "speech/asr/keywords/search.hpp"
#include "speech/families/whisper/attempt.hpp"

namespace troupe::speech {

/// The search for keywords in one attempt. Its detours take turns in the attempt's own KV cache, so
/// they need no more of it.
class Detours {
 public:
  /// Both outlive it.
  Detours(const KeywordTree& keywords, const text::TokenTable& tokens)
      : search_(keywords, tokens) {}

  /// One step of the attempt, or after `begin` the answer to `run`.
  void hear(std::vector<Guess> guesses);
  /// The attempt has come to its end token.
  void begin(const Attempt& attempt);
  bool has_begun() const { return !cached_.empty(); }
  /// Goes to the next detour. If there is none, it puts the keywords into the attempt instead, and
  /// returns false.
  bool advance(Attempt& attempt);
  /// What the KV cache lacks of that detour.
  TokenRun run() const { return {std::span(cached_).subspan(position_), position_}; }

 private:
  std::vector<std::int32_t> tokens_of(std::span<const int> detours) const;

  KeywordSearch search_;
  int detour_ = 0;
  std::vector<std::int32_t> cached_;  // Once `run` has been fed.
  int position_ = 0;
};

}  // namespace troupe::speech
