#include "speech/families/pocket/text_parts.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/utf8.hpp"
#include "text/pattern.hpp"
#include "text/unicode.hpp"
#include "troupe/error.hpp"

namespace troupe::speech {
namespace {

using text::Pattern;

constexpr int words_of_short_text = 4;
constexpr int padding_spaces = 8;

std::string with_known_characters(std::string_view sentence, const PocketTextRules& rules) {
  static const Pattern blanks(R"([\s\p{Z}\p{Cc}]+)");
  // A quotation mark that is dropped may leave these side by side.
  static const Pattern comma_after_stop(R"(([.!?…]) ?[,;:])");
  std::string known;
  while (!sentence.empty()) {
    const auto [bytes, code] = base::take_character(sentence);
    const auto replacement = rules.replacements.find(code.value_or(0));
    known +=
        replacement != rules.replacements.end() ? std::string_view(replacement->second) : bytes;
  }
  return comma_after_stop.replace(blanks.replace(known, [](const auto&) { return " "; }),
                                  [](const auto& groups) { return std::string(groups[1]); });
}

/// Without one, the model often mangles the last word or says it twice.
std::string with_stop(const std::string& text) {
  static const Pattern stop(R"([.!?…]["'”’)\]» ]*$)");
  static const Pattern weak_mark(R"( ?[,;:–—-][,;:–— -]*(["'”’)\]» ]*)$)");
  if (!stop.find(text).empty()) return text;
  const Pattern::Groups weak = weak_mark.find(text);
  if (weak.empty()) return text + ".";
  return text.substr(0, text.size() - weak[0].size()).append(".").append(weak[1]);
}

TextPart part_of(std::string_view words, const PocketTextRules& rules,
                 const text::UnigramTokenizer& tokenizer) {
  std::u32string characters = base::code_points(words);
  if (rules.starts_with_capital)
    characters.front() = utf8proc_toupper(static_cast<utf8proc_int32_t>(characters.front()));
  std::string written = text::to_utf8(characters);
  if (rules.ends_with_stop) written = with_stop(written);
  const int count = static_cast<int>(std::ranges::count(words, ' ')) + 1;
  if (rules.pads_short_text && count <= words_of_short_text) written.insert(0, padding_spaces, ' ');
  return {tokenizer.encode(written), count, std::string(words)};
}

/// The end of the match that is nearest the middle, if one leaves a sixth of the text on each side.
std::optional<std::size_t> cut_after(const Pattern& mark, std::string_view words) {
  const auto distance = [&](std::size_t place) {
    return std::abs(static_cast<std::ptrdiff_t>(2 * place) - std::ssize(words));
  };
  std::optional<std::size_t> best;
  for (auto match = mark.find(words); !match.empty();) {
    const std::size_t end = match[0].data() - words.data() + match[0].size();
    if (3 * distance(end) <= 2 * std::ssize(words) && (!best || distance(end) < distance(*best)))
      best = end;
    match = mark.find(words, end);
  }
  return best;
}

std::size_t place_to_cut(std::string_view words) {
  static const std::array marks{Pattern(R"([,;:.!?…]["'”’)\]»]* |[–—])"), Pattern(" "),
                                Pattern(".")};
  for (const Pattern& mark : marks) {
    if (const auto cut = cut_after(mark, words)) return *cut;
  }
  throw Error(ErrorCode::invalid_input, "the text has a character that takes too many tokens");
}

}  // namespace

std::vector<TextPart> parts_of_sentence(std::string_view sentence, const PocketTextRules& rules,
                                        const text::UnigramTokenizer& tokenizer) {
  static const Pattern spoken(R"([\p{L}\p{N}])");
  const std::string known = with_known_characters(sentence, rules);
  std::vector<TextPart> parts;
  for (std::vector<std::string_view> stack{known}; !stack.empty();) {
    std::string_view words = stack.back();
    stack.pop_back();
    if (spoken.find(words).empty()) continue;
    if (words.starts_with(' ')) words.remove_prefix(1);
    if (words.ends_with(' ')) words.remove_suffix(1);
    TextPart whole = part_of(words, rules, tokenizer);
    if (std::ssize(whole.tokens) <= most_part_tokens) {
      parts.push_back(std::move(whole));
    } else {
      const std::size_t cut = place_to_cut(words);
      stack.insert(stack.end(), {words.substr(cut), words.substr(0, cut)});
    }
  }
  return parts;
}

}  // namespace troupe::speech
