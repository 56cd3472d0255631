#include "loadgen/texts.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "base/utf8.hpp"

namespace troupe::load {
namespace {

using base::take_character;

std::string folded(std::string_view text) {
  utf8proc_uint8_t* mapped = nullptr;
  const auto options =
      static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD);
  const auto length = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                   std::ssize(text), &mapped, options);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(mapped, std::free);
  return length < 0 ? std::string(text) : std::string(mapped, mapped + length);
}

/// Thai and Lao; Burmese; kana; Chinese characters.
bool stands_alone(utf8proc_int32_t code) {
  const auto within = [code](int first, int last) { return code >= first && code <= last; };
  return within(0xE00, 0xEFF) || within(0x1000, 0x109F) || within(0x3040, 0x30FF) ||
         within(0x3400, 0x9FFF) || within(0x20000, 0x323AF);
}

/// Each word as a hash, which is quicker to compare.
std::vector<std::size_t> words_of(std::string_view text) {
  const std::string plain = folded(text);
  std::vector<std::size_t> words;
  std::string word;
  const auto end_word = [&] {
    if (!word.empty()) words.push_back(std::hash<std::string>{}(word));
    word.clear();
  };
  for (std::string_view rest = plain; !rest.empty();) {
    const base::Character character = take_character(rest);
    const auto code = static_cast<utf8proc_int32_t>(character.code.value_or(0));
    if (character.bytes == "'" || character.bytes == "’") continue;
    const auto category = utf8proc_category(code);
    const bool is_spoken = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
    if (!is_spoken || stands_alone(code)) end_word();
    if (is_spoken) word += character.bytes;
    if (stands_alone(code)) end_word();
  }
  end_word();
  return words;
}

}  // namespace

WordErrors count_word_errors(std::string_view reference, std::string_view heard) {
  const auto wanted = words_of(reference);
  const auto got = words_of(heard);
  std::vector<std::int64_t> edits(got.size() + 1);
  std::iota(edits.begin(), edits.end(), 0);
  for (const std::size_t word : wanted) {
    std::int64_t diagonal = edits[0]++;
    for (std::size_t i = 1; i < edits.size(); ++i) {
      const std::int64_t replaced = diagonal + (word == got[i - 1] ? 0 : 1);
      diagonal = edits[i];
      edits[i] = std::min({replaced, edits[i] + 1, edits[i - 1] + 1});
    }
  }
  return {std::ssize(wanted), edits.back()};
}

std::string one_line(std::string_view bytes) {
  constexpr std::size_t longest = 300;
  std::string line;
  while (!bytes.empty() && line.size() < longest) {
    const base::Character character = take_character(bytes);
    if (!character.code) {
      line += '?';
    } else {
      line += utf8proc_category(*character.code) == UTF8PROC_CATEGORY_CC ? " " : character.bytes;
    }
  }
  return bytes.empty() ? line : line + "...";
}

std::string in_quotes(std::string_view bytes) { return '"' + one_line(bytes) + '"'; }

WordErrors Heard::word_errors() {
  if (!text_ || clip_.text.empty()) return {};
  if (!word_errors_) word_errors_ = count_word_errors(clip_.text, *text_);
  return *word_errors_;
}

Heard& Texts::note(const Call& call, const std::string& text) {
  std::list<Heard>& known = by_input_[{call.traffic, call.clip}];
  const auto same = std::ranges::find_if(known, [&](const Heard& each) { return each.is(text); });
  if (same != known.end()) return *same;
  if (known.size() < most_kept) return known.emplace_back(*call.clip, text, known.empty());
  if (known.size() == most_kept) known.emplace_back(*call.clip, std::nullopt, false);
  return known.back();
}

}  // namespace troupe::load
