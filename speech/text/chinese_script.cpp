#include "speech/text/chinese_script.hpp"

#include <opencc.h>

#include <algorithm>
#include <array>

#include "format/ascii.hpp"
#include "speech/text/word_breaks.hpp"

namespace troupe::speech {
namespace {

/// With a full path, since OpenCC would look for a bare name in the working directory first.
opencc::SimpleConverter load_converter(const std::string& name) {
  try {
    return opencc::SimpleConverter(TROUPE_OPENCC_DATA "/" + name);
  } catch (const std::exception& error) {
    throw Error(ErrorCode::internal, std::string("cannot read OpenCC's data: ") + error.what());
  }
}

/// Removes and returns the first `count` characters.
std::string take_characters(std::string_view& text, std::size_t count) {
  std::size_t bytes = 0;
  for (; bytes < text.size(); ++bytes) {
    const bool starts_character = (static_cast<unsigned char>(text[bytes]) & 0xC0U) != 0x80U;
    if (starts_character && count-- == 0) break;
  }
  std::string taken(text.substr(0, bytes));
  text.remove_prefix(bytes);
  return taken;
}

// OpenCC's converters spoil text that is not in the script they start from, and Whisper may mix
// the two. Only this one is safe for any text, but it leaves the particle 著 as it is.
std::string mostly_simplified(const std::string& text) {
  static const auto converter = load_converter("t2s.json");
  return converter.Convert(text);
}

/// In Taiwan's forms, which are those that Whisper writes. No word is changed for another.
std::string traditional(const std::string& text) {
  static const auto converter = load_converter("s2tw.json");
  const std::string plain = mostly_simplified(text);
  std::string converted = converter.Convert(plain);
  if (characters_of(converted).size() != characters_of(text).size()) return converted;
  // A character that was traditional already is a better guess than the converter's.
  std::array<std::string_view, 3> rest{text, plain, converted};
  std::string merged;
  while (!rest[0].empty()) {
    const std::string written = take_characters(rest[0], 1);
    const std::string guessed = take_characters(rest[2], 1);
    merged += written == take_characters(rest[1], 1) ? guessed : written;
  }
  return merged;
}

std::string simplified(const std::string& text) {
  static const auto converter = load_converter("tw2s.json");
  return mostly_simplified(text) == text ? text : converter.Convert(traditional(text));
}

std::size_t characters_changed(const std::string& before, const std::string& after) {
  const std::u32string left = characters_of(before);
  const std::u32string right = characters_of(after);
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

std::optional<ChineseScript> script_of_tag(std::string_view tag) {
  if (const std::string code = language_code(tag); code != "zh" && code != "yue")
    return std::nullopt;
  std::string subtags = format::lower_case(format::trimmed(tag)) + '-';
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
    *word = take_characters(rest, word == words.back() ? rest.size() : characters_of(*word).size());
  }
}

}  // namespace troupe::speech
