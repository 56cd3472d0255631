#include "text/unigram.hpp"

#include <algorithm>
#include <limits>

#include "base/utf8.hpp"
#include "text/normal_forms.hpp"

namespace troupe::text {
namespace {

constexpr std::string_view space_mark = "▁";
/// SentencePiece scores an unknown character this far below its rarest piece.
constexpr float unknown_penalty = 10;

std::string piece_of_byte(int byte) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  return {'<', '0', 'x', digits[byte / 16], digits[byte % 16], '>'};
}

}  // namespace

UnigramTokenizer::UnigramTokenizer(const UnigramModel& model)
    : unknown_{model.unknown, 0},
      adds_first_space_(model.adds_first_space),
      uses_nfkc_(model.uses_nfkc) {
  for (std::int32_t id = 0; id < std::ssize(model.pieces); ++id) {
    const auto& [text, score, is_special] = model.pieces[id];
    if (is_special) continue;
    pieces_.emplace(text, Entry{id, score});
    longest_ = std::max(longest_, text.size());
    unknown_.score = std::min(unknown_.score, score - unknown_penalty);
  }
  for (int byte = 0; byte < 256 && model.falls_back_to_bytes; ++byte) {
    const auto piece = pieces_.extract(piece_of_byte(byte));
    byte_ids_.push_back(piece ? piece.mapped().id : unknown_.id);
  }
}

std::string UnigramTokenizer::normalised(std::string_view text) const {
  std::string marked(adds_first_space_ && !text.empty() ? space_mark : "");
  for (const char byte : uses_nfkc_ ? in_ordinary_letters(text) : std::string(text))
    marked += byte == ' ' ? space_mark : std::string_view(&byte, 1);
  return marked;
}

struct UnigramTokenizer::Way {
  double score = -std::numeric_limits<double>::infinity();
  std::size_t start = 0;
  std::int32_t id = 0;
};

/// For each place in the text, the last piece of the best way to it.
std::vector<UnigramTokenizer::Way> UnigramTokenizer::best_ways(std::string_view marked) const {
  std::vector<Way> best(marked.size() + 1);
  best.front().score = 0;
  for (std::string_view rest = marked; !rest.empty(); base::take_character(rest)) {
    const std::size_t start = marked.size() - rest.size();
    const auto offer = [&](std::size_t length, const Entry& entry) {
      const double score = best[start].score + entry.score;
      if (score > best[start + length].score) best[start + length] = {score, start, entry.id};
    };
    for (std::size_t length = 1; length <= std::min(longest_, rest.size()); ++length) {
      if (const auto piece = pieces_.find(rest.substr(0, length)); piece != pieces_.end())
        offer(length, piece->second);
    }
    offer(base::first_character(rest).bytes.size(), unknown_);
  }
  return best;
}

std::vector<std::int32_t> UnigramTokenizer::encode(std::string_view text) const {
  const std::string marked = normalised(text);
  const std::vector<Way> best = best_ways(marked);
  std::vector<std::int32_t> ids;  // From the last.
  for (std::size_t end = marked.size(); end > 0; end = best[end].start) {
    if (best[end].id != unknown_.id) {
      ids.push_back(best[end].id);
    } else if (!byte_ids_.empty()) {
      for (std::size_t at = end; at > best[end].start; --at)
        ids.push_back(byte_ids_[static_cast<unsigned char>(marked[at - 1])]);
    } else if (ids.empty() || ids.back() != unknown_.id) {
      ids.push_back(unknown_.id);
    }
  }
  std::ranges::reverse(ids);
  return ids;
}

}  // namespace troupe::text
