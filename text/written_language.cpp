#include "text/written_language.hpp"

// CLD2's header needs this one, and does not include it.
#include <cstdio>
//
#include <cld2/public/compact_lang_det.h>
#include <cld2/public/encodings.h>
#include <sys/mman.h>
#include <textcat.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <memory>
#include <vector>

#include "base/descriptor.hpp"
#include "base/utf8.hpp"
#include "text/unicode.hpp"
#include "text/word_breaks.hpp"

namespace troupe::text {
namespace {

Scripts script_of_character(char32_t character) {
  const auto category = category_of(character);
  if (category != UTF8PROC_CATEGORY_LU && category != UTF8PROC_CATEGORY_LL) return 0;
  if (character < 0x0370 || (character >= 0x1E00 && character < 0x1F00)) return latin_script;
  if (character < 0x0400 || (character >= 0x1F00 && character < 0x2000)) return greek_script;
  return character < 0x0530 ? cyrillic_script : 0;
}

/// Empty unless CLD2 is sure. Its guesses lean to English, and it cannot be kept to candidates.
std::string language_by_cld2(const std::string& text) {
  std::array<CLD2::Language, 3> likeliest{};
  std::array<int, 3> shares{};
  std::array<double, 3> scores{};
  int bytes = 0;
  bool is_reliable = false;
  const CLD2::CLDHints no_hints{nullptr, nullptr, CLD2::UNKNOWN_ENCODING, CLD2::UNKNOWN_LANGUAGE};
  CLD2::ExtDetectLanguageSummary(text.c_str(), static_cast<int>(text.size()), true, &no_hints, 0,
                                 likeliest.data(), shares.data(), scores.data(), nullptr, &bytes,
                                 &is_reliable);
  return is_reliable ? CLD2::LanguageCode(likeliest.front()) : "";
}

using Textcat = std::unique_ptr<void, decltype(&textcat_Done)>;

/// Null if it has the letter statistics of none of them. It reads their list only from a file.
Textcat open_textcat(std::span<const std::string> codes) {
  const std::filesystem::path folder = TROUPE_TEXTCAT_DATA "/";
  std::string list;
  for (const std::string& code : codes) {
    std::error_code absent;
    if (std::filesystem::exists(folder / (code + ".lm"), absent))
      list.append(code).append(".lm ").append(code).append("\n");
  }
  const Descriptor file(memfd_create("languages", MFD_CLOEXEC));
  if (list.empty() || write_all(file.get(), list)) return {nullptr, textcat_Done};
  const std::string path = "/proc/self/fd/" + std::to_string(file.get());
  Textcat textcat(special_textcat_Init(path.c_str(), folder.c_str()), textcat_Done);
  if (textcat) textcat_SetProperty(textcat.get(), TCPROP_MINIMUM_DOCUMENT_SIZE, 1);
  return textcat;
}

std::string nearest_by_textcat(const std::string& text, std::span<const std::string> candidates) {
  // Opening takes a few milliseconds, and most callers ask about the same candidates each time.
  thread_local std::vector<std::string> opened;
  thread_local Textcat textcat(nullptr, textcat_Done);
  if (!std::ranges::equal(opened, candidates)) {
    opened.assign(candidates.begin(), candidates.end());
    textcat = open_textcat(candidates);
  }
  if (!textcat) return "";
  std::u32string words = base::code_points(text);
  for (char32_t& character : words)
    character =
        is_letter_or_digit(character) || character == U'\'' ? utf8proc_tolower(character) : U' ';
  const std::string plain = to_utf8(words);
  std::vector<candidate_t> nearest(candidates.size());
  return textcat_ClassifyFull(textcat.get(), plain.c_str(), plain.size(), nearest.data()) > 0
             ? nearest.front().name
             : "";
}

}  // namespace

Scripts scripts_in(std::string_view text) {
  Scripts scripts = 0;
  for (const char32_t character : base::code_points(text))
    scripts |= script_of_character(character);
  return scripts;
}

Scripts scripts_of_language(std::string_view code) {
  const auto is_among = [&](std::string_view codes) {
    return code.size() == 2 && codes.find(code) != std::string_view::npos;
  };
  if (code == "el") return greek_script;
  if (is_among("be bg mk ru uk")) return cyrillic_script;
  return is_among("ca cs cy da de en es et fi fr hr hu is it lt lv mt nl no pl pt ro sk sl sv tr")
             ? latin_script
             : all_scripts;
}

WrittenLanguage written_language(const std::string& text, std::span<const std::string> candidates) {
  std::string code = language_by_cld2(text);
  if (std::ranges::count(candidates, code) > 0) return {std::move(code), true};
  constexpr std::size_t least_bytes = 20;  // For less, the nearest is a matter of chance.
  if (text.size() < least_bytes) return {};
  return {nearest_by_textcat(text, candidates), false};
}

}  // namespace troupe::text
