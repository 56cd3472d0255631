#include <algorithm>

#include "base/ascii.hpp"
#include "text/aloud/english/rules.hpp"
#include "text/aloud/english/spelling.hpp"

namespace troupe::text::english {
namespace {

/// Digit by digit, with a comma where the writer parted them.
std::string in_groups(std::string_view code, const Region& region) {
  static const Pattern group(R"(\D*(\d+)\D*)");
  std::string words = group.replace(
      code, [&](const Groups& found) { return digit_by_digit(found[1], region) + ", "; });
  words.resize(words.size() - 2);
  return code.starts_with('+') ? "plus " + words : words;
}

std::string with_phone_numbers(std::string_view text, const Region& region) {
  static const std::string end = R"((?![.,-]?\d|[\p{L}%]))";
  static const std::string not_counting = "(?! " + plural_noun + ")";
  static const Pattern by_form(
      R"((?<![\p{L}\p{N}_.,+$£€-])(?:\+\d(?:[ .()-]{0,2}\d){7,14})"
      R"(|(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4})"
      R"(|\(?0\d{2,4}\)?[ -]\d{3,4}[ -]?\d{3,4}|\d{4}(?: \d{4}){3}(?<!19\d\d|20\d\d))"
      R"(|\d{5}-(?!\d000)\d{4}|(?=[\d-]{9})\d++(?:-\d++){2,5})"
      // 100-1000 and 512-1024 bytes are ranges.
      R"(|(?!\d\d0-\d\d00)\d{3}-\d{4})" +
      not_counting + ")" + end);
  static const Pattern by_context(
      R"((?:\b(?i:(?:call|dial|ring|phone|telephone|fax)(?:ed|ing|s)?(?: me| us)?(?: at| on)?)"
      R"(|extension|pin)"
      R"(|zip|(?:zip|area|postal|security|verification|confirmation|access|your) code|passcode|isbn)"
      R"(|(?:phone|account|order|serial|tracking|card|reference|ticket) number)(?: is)?:? #?)"
      R"(|, [A-Z]{2} (?=\d{5}\b))\K)"
      // A novel is called 1984.
      R"((?!(?<=called )(?:1\d|20)\d\d(?![ -]?\d))\d{3,}+(?:[ -]\d{3,}+){0,4})" +
      end + not_counting + "(?! (?:" + common_unit + R"()\b))");
  const auto spelt = [&](const Groups& found) { return in_groups(found[0], region); };
  return by_context.replace(by_form.replace(text, spelt), spelt);
}

std::string in_parts(std::string_view dotted, bool is_address, const Region& region) {
  const std::size_t longest_amount = is_address ? 2 : 3;
  std::string words;
  while (!dotted.empty()) {
    const std::string_view part = base::take_until(dotted, '.');
    if (part.size() == 4 && (part.starts_with("19") || part.starts_with("20"))) {
      words += region.year(number_of(part));
    } else {
      words += part.size() > longest_amount ? digit_by_digit(part, region)
                                            : amount_in_words(part, region);
    }
    if (!dotted.empty()) words += is_address ? " dot " : " point ";
  }
  return words;
}

/// The parts of 1.2.10 are whole numbers, as are those of 3.11 after "version".
std::string with_versions(std::string_view text, const Region& region) {
  static const Pattern letter_v(word_start + R"((?:[Vv]ersion )?v(?=\d{1,3}(?:\.\d|\b)))");
  static const Pattern internet(
      number_start +
      R"((?<!ersion )(?:(?:25[0-5]|2[0-4]\d|1?\d?\d)(?:\.(?=\d)|(?!\d))){4}(?<!\.)(?!\.\d))");
  static const Pattern spans(R"((?<![\d.])(\d++(?:\.\d++)++)[-–](?=\d++(?:\.\d++)++(?![\w-])))");
  static const Pattern dotted(
      R"((?<![\d.])\d++(?:\.\d++){2,}|^\d\d?\.\d\d(?=\.(?: \p{Lu}|$)))"
      R"(|\b(?i:version|release|section|chapter|figure|table|python)s? \K\d++\.\d++(?!\.\d))");
  const std::string words = internet.replace(
      spans.substitute(letter_v.substitute(text, "version "), "$1 to "), [&](const Groups& found) {
        // Four small parts are more often a version or a section than an address.
        const bool is_address =
            found[0].size() > 8 || found[0] == "0.0.0.0" || found[0].starts_with("10.");
        return is_address ? in_parts(found[0], true, region) : std::string(found[0]);
      });
  return dotted.replace(words, [&](const Groups& found) {
    return Surroundings(words, found[0]).set_apart(in_parts(found[0], false, region));
  });
}

/// Such as 0x1F, or a hash.
std::string with_hexadecimals(std::string_view text, const Region& region) {
  static const Pattern hexadecimal(
      word_start +
      R"((?:0[xX][\da-fA-F]++|(?=[a-f]*+\d++[a-f]++\d)(?!\d+e\d+\b(?<!\d{3}))[\da-f]{6,}+))" +
      word_end);
  return hexadecimal.replace(text, [&](const Groups& found) {
    std::string words;
    for (const char sign : found[0]) {
      if (sign > '9') {
        words += static_cast<char>(sign >= 'a' ? sign - 'a' + 'A' : sign);
      } else {
        words += region.cardinal(sign - '0');
      }
      words += words.back() == 'A' ? '-' : ' ';  // eSpeak NG takes a lone "A" for the article.
    }
    words.pop_back();
    return words;
  });
}

}  // namespace

std::string with_codes(std::string_view text, const Region& region) {
  return with_hexadecimals(with_versions(with_phone_numbers(text, region), region), region);
}

}  // namespace troupe::text::english
