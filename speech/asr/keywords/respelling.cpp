#include "speech/asr/keywords/respelling.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/utf8.hpp"
#include "text/unicode.hpp"
#include "text/word_breaks.hpp"

namespace troupe::speech {
namespace {

/// The words of a text as one string.
struct Line {
  explicit Line(std::span<const DecodedWord> words) {
    for (const DecodedWord& decoded : words) {
      starts.push_back(text.size());
      text += decoded.word.text;
    }
  }

  std::size_t word_at(std::size_t place) const {
    return std::ranges::upper_bound(starts, place) - starts.begin() - 1;
  }

  /// Whether a term may start or end here.
  bool has_edge_at(std::size_t place) const {
    if (place == text.size() || std::ranges::binary_search(starts, place)) return true;
    if (base::is_continuation_byte(text[place])) return false;
    std::size_t before = place - 1;
    while (base::is_continuation_byte(text[before])) --before;
    return !has_letter_at(before) || !has_letter_at(place);
  }

  bool has_letter_at(std::size_t place) const {
    return text::is_letter_or_digit(
        base::first_character(std::string_view(text).substr(place)).code.value_or(0));
  }

  std::string text;
  std::vector<std::size_t> starts;
};

struct Found {
  std::size_t begin = 0;
  std::size_t end = 0;
  const Keyword* keyword = nullptr;
};

std::optional<Found> longest_keyword_at(const Line& line, std::size_t begin,
                                        const KeywordTree& keywords) {
  std::optional<Found> found;
  if (!line.has_edge_at(begin) || !line.has_letter_at(begin)) return found;
  for (std::size_t end = begin + 1; end <= line.text.size(); ++end) {
    if (!line.has_edge_at(end)) continue;
    const auto heard = std::string_view(line.text).substr(begin, end - begin);
    if (keywords.under(Spelling(heard).key).empty()) break;
    if (const Keyword* keyword = keywords.find(heard)) found = {begin, end, keyword};
  }
  return found;
}

std::string as_written(const Keyword& keyword, std::string_view heard, bool starts_sentence) {
  std::u32string term = base::code_points(keyword.text);
  if (starts_sentence && text::is_capital(base::code_points(heard).front()) &&
      std::ranges::none_of(term, text::is_capital))
    term[0] = static_cast<char32_t>(utf8proc_toupper(static_cast<utf8proc_int32_t>(term[0])));
  return text::to_utf8(term);
}

/// The words of `text`, which share out the time and the tokens of those that were `heard`.
std::vector<DecodedWord> in_place_of(std::span<const DecodedWord> heard, std::string_view text) {
  std::vector<DecodedWord> words;
  for (std::size_t begin = 0; begin < text.size();) {
    std::size_t end = text.find(' ', begin + 1);
    while (end != std::string_view::npos &&
           !text::starts_word(text.substr(begin, end - begin), text.substr(end)))
      end = text.find(' ', end + 1);
    words.emplace_back().word.text = text.substr(begin, end - begin);
    words.back().language = heard.front().language;
    begin = end;
  }
  if (words.size() == heard.size()) {
    for (std::size_t i = 0; i < words.size(); ++i) {
      std::string own = std::move(words[i].word.text);
      words[i] = heard[i];
      words[i].word.text = std::move(own);
    }
    return words;
  }
  const double start = heard.front().word.start;
  const double seconds_a_byte = (heard.back().word.end - start) / static_cast<double>(text.size());
  for (double time = start; DecodedWord & decoded : words) {
    decoded.word.start = time;
    decoded.word.end = time += seconds_a_byte * static_cast<double>(decoded.word.text.size());
    decoded.word.probability = 1;
    for (const DecodedWord& each : heard)
      decoded.word.probability = std::min(decoded.word.probability, each.word.probability);
  }
  for (std::size_t i = 0; i < heard.size(); ++i)
    std::ranges::copy(heard[i].tokens,
                      std::back_inserter(words[i * words.size() / heard.size()].tokens));
  return words;
}

}  // namespace

void respell(std::vector<DecodedWord>& words, const KeywordTree& keywords) {
  if (keywords.empty()) return;
  Line line(words);
  for (std::size_t place = 0; place < line.text.size(); ++place) {
    const auto found = longest_keyword_at(line, place, keywords);
    if (!found) continue;
    const std::size_t first = line.word_at(found->begin);
    const std::size_t last = line.word_at(found->end - 1);
    const std::string term =
        as_written(*found->keyword, std::string_view(line.text).substr(found->begin),
                   first == 0 || ends_sentence(words[first - 1].word.text));
    std::string text = words[first].word.text.substr(0, found->begin - line.starts[first]);
    std::string after = words[last].word.text.substr(found->end - line.starts[last]);
    // As in ".NET" and "Acme Inc.", where the model may have written the dot too.
    if (term.starts_with('.') && text.ends_with('.')) text.pop_back();
    if (term.ends_with('.') && after.starts_with('.')) after.erase(0, 1);
    text += term;
    place = line.starts[first] + text.size() - 1;

    const auto heard = std::span(words).subspan(first, last + 1 - first);
    const auto written = in_place_of(heard, text + after);
    const auto at = words.begin() + static_cast<std::ptrdiff_t>(first);
    words.insert(words.erase(at, at + std::ssize(heard)), written.begin(), written.end());
    line = Line(words);
  }
}

}  // namespace troupe::speech
