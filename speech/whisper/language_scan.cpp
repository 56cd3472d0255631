#include "speech/whisper/language_scan.hpp"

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

bool LanguageScan::hear(std::vector<LanguageCandidate> ranking) {
  rankings_.push_back(std::move(ranking));
  const auto next = static_cast<int>(rankings_.size());
  if (next + excerpt_pages > compute::pages_for(encoding_.frames.sound)) return false;
  excerpt_ = whisper::Excerpt(encoding_, next, excerpt_pages);
  return true;
}

std::optional<LanguageScan::Parting> LanguageScan::part(const audio::Piece& piece) const {
  const auto change = find_language_change(rankings_);
  if (!change) return std::nullopt;
  Parting parting{{piece}, {change->inside, change->outside}};
  // The later cut comes first, so that both are measured from the piece's start.
  for (const int excerpt : {change->end, change->first}) {
    const auto length = static_cast<int>(parting.parts.front().samples.size());
    // Midway between the centres of this excerpt and the one before it.
    const int middle = (2 * excerpt + excerpt_pages - 1) * page_samples / 2;
    const audio::Stretch range{std::max(middle - page_samples, shortest_part),
                               std::min(middle + page_samples, length - shortest_part)};
    if (excerpt == 0 || excerpt == std::ssize(rankings_) || range.length() <= 0) continue;
    auto [before, after] = audio::cut_apart(parting.parts.front(), range);
    parting.parts.front() = std::move(after);
    parting.parts.insert(parting.parts.begin(), std::move(before));
  }
  if (parting.parts.size() == 1) return std::nullopt;
  return parting;
}

}  // namespace troupe::speech
