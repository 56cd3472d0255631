#include "speech/families/whisper/detours.hpp"

#include <algorithm>
#include <utility>

namespace troupe::speech {

void Detours::hear(std::vector<Guess> guesses) {
  if (has_begun()) return search_.hear(detour_, guesses);
  search_.add_step(std::move(guesses));
}

void Detours::begin(const Attempt& attempt) {
  cached_ = attempt.tokens_before(attempt.text_size());
  search_.begin();
}

bool Detours::advance(Attempt& attempt) {
  for (auto ids = search_.next_detours(1); !ids.empty(); ids = search_.next_detours(1)) {
    detour_ = ids.front();
    std::vector<std::int32_t> tokens = attempt.tokens_before(search_.detour(detour_).fork);
    std::ranges::copy(tokens_of(search_.way_to(detour_)), std::back_inserter(tokens));
    if (std::ssize(tokens) > attempt.settings().position_limit) continue;
    const auto shared = std::ranges::mismatch(tokens, cached_).in1 - tokens.begin();
    position_ = static_cast<int>(std::min(shared, std::ssize(tokens) - 1));
    cached_ = std::move(tokens);
    return true;
  }
  for (const auto& [begin, end, detours, logprob] : search_.replacements())
    attempt.replace(begin, end, tokens_of(detours), logprob);
  return false;
}

std::vector<std::int32_t> Detours::tokens_of(std::span<const int> detours) const {
  std::vector<std::int32_t> tokens;
  tokens.reserve(detours.size());
  for (const int id : detours) tokens.push_back(search_.detour(id).token);
  return tokens;
}

}  // namespace troupe::speech
