#include "text/chinese_script.hpp"

#include <opencc.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/ascii.hpp"
#include "base/utf8.hpp"

namespace troupe::text {
namespace {

/// With a full path, since OpenCC would look for a bare name in the working directory first.
opencc::SimpleConverter load_converter(const std::string& name) {
  try {
    // NOLINTNEXTLINE(modernize-return-braced-init-list): newer OpenCC makes it explicit.
    return opencc::SimpleConverter(TROUPE_OPENCC_DATA "/" + name);
  } catch (const std::exception& error) {
    throw Error(ErrorCode::internal, std::string("cannot read OpenCC's data: ") + error.what());
  }
}

/// In Taiwan's forms, which are those that Whisper writes. No word is changed for another.
std::string traditional(const std::string& text) {
  static const auto converter = load_converter("s2tw.json");
  // OpenCC's other converters spoil text that is not in the script they start from, and Whisper
  // may mix the two.
  const std::string plain = mostly_simplified(text);
  std::string converted = converter.Convert(plain);
  if (base::count_characters(converted) != base::count_characters(text)) return converted;
  // A character that was traditional already is a better guess than the converter's.
  std::array<std::string_view, 3> rest{text, plain, converted};
  std::string merged;
  while (std::ranges::none_of(rest, &std::string_view::empty)) {
    const std::string_view written = base::take_character(rest[0]).bytes;
    const std::string_view simple = base::take_character(rest[1]).bytes;
    const std::string_view guessed = base::take_character(rest[2]).bytes;
    merged += written == simple ? guessed : written;
  }
  return merged;
}

std::string simplified(const std::string& text) {
  static const auto converter = load_converter("tw2s.json");
  return mostly_simplified(text) == text ? text : converter.Convert(traditional(text));
}

std::size_t characters_changed(const std::string& before, const std::string& after) {
  const std::u32string left = base::code_points(before);
  const std::u32string right = base::code_points(after);
  std::size_t changed = 0;
  for (std::size_t i = 0; i < std::min(left.size(), right.size()); ++i)
    changed += left[i] != right[i] ? 1 : 0;
  return changed;
}

ChineseScript script_of(const std::string& text) {
  const std::size_t only_traditional = characters_changed(text, simplified(text));
  const std::size_t only_simplified = characters_changed(text, traditional(text));
  if (only_traditional + only_simplified == 0) return ChineseScript::as_first_heard;
  return only_traditional > only_simplified ? ChineseScript::traditional
                                            : ChineseScript::simplified;
}

}  // namespace

std::string mostly_simplified(const std::string& text) {
  static const auto converter = load_converter("t2s.json");
  return converter.Convert(text);
}

std::optional<ChineseScript> script_of_tag(std::string_view tag) {
  if (const std::string code = language_code(tag); code != "zh" && code != "yue")
    return std::nullopt;
  std::string subtags = base::lower_case(base::trimmed(tag)) + '-';
  std::ranges::replace(subtags, '_', '-');
  const auto has = [&](const char* subtag) { return subtags.find(subtag) != std::string::npos; };
  // A script outranks a region, as in zh-Hans-HK.
  if (has("-hans-")) return ChineseScript::simplified;
  if (has("-hant-") || has("-tw-") || has("-hk-") || has("-mo-")) return ChineseScript::traditional;
  if (has("-cn-") || has("-sg-") || has("-my-")) return ChineseScript::simplified;
  return std::nullopt;
}

void ChineseWriter::rewrite(std::span<std::string* const> words, ChineseScript asked) {
  // The text is converted whole, since a character's form can depend on its neighbours.
  std::string text;
  for (const std::string* word : words) text += *word;
  if (asked == ChineseScript::as_first_heard) {
    if (first_heard_ == ChineseScript::as_first_heard) first_heard_ = script_of(text);
    asked = first_heard_;
  }
  if (asked == ChineseScript::as_first_heard) return;
  const std::string converted =
      asked == ChineseScript::simplified ? simplified(text) : traditional(text);
  std::string_view rest = converted;
  for (std::string* word : words) {
    std::size_t count = base::count_characters(std::exchange(*word, {}));
    while (count-- > 0 && !rest.empty()) *word += base::take_character(rest).bytes;
  }
  if (!rest.empty()) *words.back() += rest;
}

}  // namespace troupe::text
