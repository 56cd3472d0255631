#include "speech/families/parakeet/walk.hpp"

#include <algorithm>
#include <utility>

namespace troupe::speech {
namespace {

/// The model has no token for the end of its frames, so the search is given this one.
constexpr Guess end_of_frames{.token = -1};
/// This keeps a turn short.
constexpr std::size_t detours_in_a_turn = 32;

}  // namespace

Walk::Walk(compute::Tensor frames, const parakeet::DecoderShape& shape, const KeywordTree& keywords,
           const text::TokenTable& tokens)
    : shape_(shape),
      table_(tokens),
      own_{.frames = std::move(frames), .wants_logits = !keywords.empty()},
      search_(keywords, tokens, shape.blank) {}

std::vector<parakeet::Decoding*> Walk::decodings(const compute::Sampler& sampler) {
  own_.sampler = sampler;
  if (!own_.finished()) return {&own_};
  std::vector<parakeet::Decoding*> open;
  open.reserve(open_detours_.size());
  for (const int id : open_detours_) open.push_back(&after_detours_.at(id).decoding);
  return open;
}

Need Walk::hear(std::span<const parakeet::Outlook> outlooks) {
  if (own_.finished()) {
    for (std::size_t i = 0; i < outlooks.size(); ++i) {
      Stand& stand = after_detours_.at(open_detours_[i]);
      stand.token = outlooks[i].choice.token;
      stand.frames = outlooks[i].frames;
      search_.hear(open_detours_[i], guesses_in(outlooks[i].logits, outlooks[i].choice));
    }
    return take_detours();
  }
  const auto& [choice, frames, logits] = outlooks.front();
  if (own_.wants_logits) {
    before_steps_.push_back({own_, choice.token, frames});
    search_.add_step(guesses_in(logits, choice));
  }
  if (auto& emission = steps_.emplace_back(move_on(own_, shape_, choice.token, frames))) {
    emission->logprob = choice.logprob;
    ++tokens_;
  }
  if (!own_.finished()) return Need::decode;
  return own_.wants_logits ? Need::postprocess : Need::preprocess;
}

Need Walk::begin_search() {
  search_.add_step({end_of_frames});
  search_.begin();
  return take_detours();
}

/// The model tells only how long its own choice lasts. A shorter token must leave frames for the
/// rest of the word.
int Walk::frames_of(int token, const Stand& stand) const {
  const auto own = static_cast<int>(table_.text(token).size());
  const auto chosen = static_cast<int>(table_.text(stand.token).size());
  if (token == shape_.blank || own >= chosen || stand.frames == 0) return stand.frames;
  return std::max(1, stand.frames * own / chosen);
}

Need Walk::take_detours() {
  open_detours_.clear();
  while (open_detours_.empty()) {
    const std::vector<int> ids = search_.next_detours(detours_in_a_turn);
    if (ids.empty()) return Need::preprocess;
    for (const int id : ids) {
      const auto& [fork, parent, token] = search_.detour(id);
      Stand stand = parent ? after_detours_.at(*parent) : before_steps_.at(fork);
      detour_emissions_[id] = move_on(stand.decoding, shape_, token, frames_of(token, stand));
      if (stand.decoding.finished()) {
        search_.hear(id, std::span(&end_of_frames, 1));
      } else {
        after_detours_[id] = std::move(stand);
        open_detours_.push_back(id);
      }
    }
  }
  return Need::decode;
}

std::vector<parakeet::Emission> Walk::emissions() const {
  auto steps = steps_;
  for (const auto& [begin, end, detours, logprob] : search_.replacements()) {
    auto at = steps.erase(steps.begin() + begin, steps.begin() + end);
    for (const int id : detours) {
      at = steps.insert(at, detour_emissions_.at(id));
      if (auto& emission = *at++) emission->logprob = logprob;
    }
  }
  std::vector<parakeet::Emission> emissions;
  for (const auto& emission : steps) {
    if (emission) emissions.push_back(*emission);
  }
  return emissions;
}

}  // namespace troupe::speech
