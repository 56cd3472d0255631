#include "speech/asr/align/corridor.hpp"

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <unordered_map>

namespace troupe::speech {
namespace {

constexpr int phrase_terms = 3;
/// Of the places where a phrase is heard, only so many are tried, around where it is expected.
constexpr std::ptrdiff_t most_hearings = 64;
/// Where the texts share no phrase for longer than this, they are not compared term by term.
constexpr int longest_search = 160;
/// A shared phrase may be in the wrong one of two like sentences, so the corridor is wider by this.
constexpr int corridor_margin = 32;

/// Where a phrase starts in both texts.
struct Anchor {
  int script = 0;
  int heard = 0;
};

std::size_t phrase_at(std::span<const Term> terms, int first) {
  std::size_t hash = 0;
  for (const Term& term : terms.subspan(first, phrase_terms)) hash = hash * 31 + term.spelling;
  return hash;
}

std::span<const int> hearings_near(std::span<const int> places, std::int64_t expected) {
  const std::ptrdiff_t count = std::min(most_hearings, std::ssize(places));
  const std::ptrdiff_t middle = std::ranges::lower_bound(places, expected) - places.begin();
  return places.subspan(
      std::clamp<std::ptrdiff_t>(middle - count / 2, 0, std::ssize(places) - count), count);
}

/// The most phrases that the texts share in the same order, by the method of Hunt and Szymanski.
std::vector<Anchor> shared_phrases(std::span<const Term> script, std::span<const Term> heard) {
  std::unordered_map<std::size_t, std::vector<int>> hearings;
  for (int first = 0; first + phrase_terms <= std::ssize(heard); ++first)
    hearings[phrase_at(heard, first)].push_back(first);

  struct Link {
    Anchor anchor;
    int before;  // The link before it in its chain, or -1.
  };
  std::vector<Link> links;
  std::vector<int> chain_ends;  // For each length, the last link of the chain that ends soonest.
  const auto heard_at = [&](int link) { return links[link].anchor.heard; };
  for (int first = 0; first + phrase_terms <= std::ssize(script); ++first) {
    const auto found = hearings.find(phrase_at(script, first));
    if (found == hearings.end()) continue;
    const std::int64_t expected = first * std::ssize(heard) / std::ssize(script);
    // Going backwards keeps two hearings of one phrase out of the same chain.
    for (const int place : std::views::reverse(hearings_near(found->second, expected))) {
      auto end = std::ranges::lower_bound(chain_ends, place, {}, heard_at);
      if (end != chain_ends.end() && heard_at(*end) == place) continue;
      links.push_back({{first, place}, end == chain_ends.begin() ? -1 : *(end - 1)});
      if (end == chain_ends.end()) end = chain_ends.emplace(end);
      *end = static_cast<int>(links.size()) - 1;
    }
  }
  std::vector<Anchor> anchors;
  for (int link = chain_ends.empty() ? -1 : chain_ends.back(); link >= 0; link = links[link].before)
    anchors.push_back(links[link].anchor);
  std::ranges::reverse(anchors);
  return anchors;
}

}  // namespace

std::vector<Reach> find_corridor(std::span<const Term> script, std::span<const Term> heard) {
  const Anchor end{static_cast<int>(script.size()), static_cast<int>(heard.size())};
  std::vector<Anchor> anchors = shared_phrases(script, heard);
  anchors.push_back(end);

  std::vector<Reach> narrow;
  for (Anchor from; const Anchor to : anchors) {
    for (int row = from.script; row < to.script; ++row) {
      const bool is_near = row - from.script < longest_search;
      narrow.push_back(
          {is_near ? from.heard : std::max(from.heard, to.heard - longest_search), to.heard});
    }
    from = to;
  }
  narrow.push_back({end.heard, end.heard});
  narrow.front().least = 0;

  std::vector<Reach> wide;
  for (int row = 0; row <= end.script; ++row) {
    const Reach earlier = narrow[std::max(0, row - corridor_margin)];
    const Reach later = narrow[std::min(end.script, row + corridor_margin)];
    wide.push_back({std::max(0, earlier.least - corridor_margin),
                    std::min(end.heard, later.most + corridor_margin)});
  }
  return wide;
}

}  // namespace troupe::speech
