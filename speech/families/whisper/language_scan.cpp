#include "speech/families/whisper/language_scan.hpp"

#include <algorithm>

#include "audio/mel.hpp"

namespace troupe::speech {
namespace {

// An excerpt starts at each page of the cache, which holds 1.28 seconds.
constexpr int excerpt_pages = 2;
constexpr int page_samples = compute::page_positions * 2 * audio::mel_hop;
constexpr int shortest_part = audio::samples_in(0.5);

}  // namespace

LanguageScan::LanguageScan(const whisper::Encoding& encoding)
    : encoding_(encoding), excerpt_(encoding, 0, excerpt_pages) {}

bool LanguageScan::hear(std::vector<LanguageCandidate> ranking, float no_speech_prob) {
  // The model takes silence for English.
  const float weight = std::min(1.0F, 1.5F * (1 - no_speech_prob));
  for (LanguageCandidate& language : ranking) language.probability *= weight;
  rankings_.push_back(std::move(ranking));
  const auto next = static_cast<int>(rankings_.size());
  if (next + excerpt_pages > compute::pages_for(encoding_.frames.sound)) return false;
  excerpt_ = whisper::Excerpt(encoding_, next, excerpt_pages);
  return true;
}

audio::Stretch LanguageScan::edge_before(int excerpt) const {
  constexpr int reach = 4;
  const auto is_clear = [&](int index) { return rankings_[index].front().probability >= 0.8F; };
  const auto count = static_cast<int>(rankings_.size());
  int before = excerpt - 1;
  while (before > std::max(0, excerpt - reach) && !is_clear(before)) --before;
  int after = excerpt;
  while (after + 1 < std::min(count, excerpt + reach) && !is_clear(after)) ++after;
  const auto centre_of = [](int index) { return (2 * index + excerpt_pages) * page_samples / 2; };
  return {centre_of(before) - page_samples / 2, centre_of(after) + page_samples / 2};
}

std::vector<audio::Piece> LanguageScan::cut(const audio::Piece& piece,
                                            const std::string& main) const {
  const auto change = find_other_language(rankings_, main);
  std::vector parts{piece};
  if (!change) return parts;
  // The later cut comes first, so that both are measured from the piece's start.
  for (const int excerpt : {change->end, change->first}) {
    if (excerpt == 0 || excerpt == std::ssize(rankings_)) continue;
    const auto length = static_cast<int>(parts.front().samples.size());
    const audio::Stretch edge = edge_before(excerpt);
    const audio::Stretch range{edge.begin, std::min(edge.end, length - shortest_part)};
    if (range.length() <= 0) continue;
    auto [before, after] = audio::cut_apart(parts.front(), range);
    parts.front() = std::move(after);
    parts.insert(parts.begin(), std::move(before));
  }
  return parts;
}

}  // namespace troupe::speech
