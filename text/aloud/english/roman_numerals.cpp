#include <array>
#include <optional>

#include "base/ascii.hpp"
#include "text/aloud/english/rules.hpp"
#include "text/aloud/english/spelling.hpp"
#include "text/normal_forms.hpp"

namespace troupe::text::english {
namespace {

/// Nothing unless it is spelt in the usual way, so that "DID" and "MILD" are no numerals.
std::optional<int> value_of_numeral(std::string_view numeral) {
  constexpr std::array<std::pair<std::string_view, int>, 13> parts{{{"m", 1000},
                                                                    {"cm", 900},
                                                                    {"d", 500},
                                                                    {"cd", 400},
                                                                    {"c", 100},
                                                                    {"xc", 90},
                                                                    {"l", 50},
                                                                    {"xl", 40},
                                                                    {"x", 10},
                                                                    {"ix", 9},
                                                                    {"v", 5},
                                                                    {"iv", 4},
                                                                    {"i", 1}}};
  static const Pattern usual("^m{0,3}(?:c[md]|d?c{0,3})(?:x[cl]|l?x{0,3})(?:i[xv]|v?i{0,3})$");
  const std::string letters = base::lower_case(numeral);
  if (usual.find(letters).empty()) return std::nullopt;
  int value = 0;
  for (std::string_view rest = letters; const auto& [part, worth] : parts) {
    for (; rest.starts_with(part); rest.remove_prefix(part.size())) value += worth;
  }
  return value;
}

const std::string first_names =
    "(?:Henry|Edward|George|William|Richard|Charles|James|John|Elizabeth|Mary|Louis|Philip|Philippe"
    "|Francis|Napoleon|Frederick|Friedrich|Wilhelm|Ludwig|Otto|Leopold|Ferdinand|Joseph|Maximilian"
    "|Peter|Catherine|Alexander|Nicholas|Ivan|Alfonso|Felipe|Carlos|Isabella|Gustav|Christian|Olaf"
    "|Harald|Robert|David|Constantine|Justinian|Paul|Pius|Leo|Gregory|Benedict|Clement|Innocent"
    "|Urban|Boniface|Sixtus|Julius|Ramesses|Ramses|Thutmose|Amenhotep|Ptolemy|Cleopatra|Darius"
    "|Xerxes|Mehmed|Selim|Albert|Emmanuel|Henri|Margrethe|Pedro|Thomas|Michael)";

/// "I" is the pronoun unless what stands round it rules that out.
bool may_be_one(const Surroundings& place) {
  static const Pattern pronoun_after(
      R"(^(?:'(?!s\b)|/O|\.\p{L}| (?:am|have|do|don't|think|know|want|need|like|love|can|cannot)"
      R"(|will|shall|would|should|could|must|say|see|hope|guess|mean|believe)\b))");
  static const Pattern pronoun_before(
      R"((?i)\b(?:the|this|that|an?|each|every|any|which|what|my|first|last|next|only|told|tell)"
      R"(|asked|ask|to|dear|oh|well|yes|no|sorry|thanks),? (?:\p{L}+ )?\p{L}+ $)");
  static const Pattern clause_end(R"(^(?:[.,;:)]|'s\b| (?:of|is|has|and [IV]+)\b))");
  if (place.after.empty() || place.precedes(clause_end)) return !place.precedes(pronoun_after);
  return !place.precedes(pronoun_after) && !place.follows(pronoun_before);
}

bool numbers_a_person(std::string_view numeral, const Surroundings& place) {
  static const Pattern ruler(
      "\\b(?:" + first_names +
      R"(|(?:King|Queen|Pope|Emperor|Empress|Tsar|Czar|Kaiser|Sultan|Pharaoh|Prince|Duke))"
      R"((?: [\p{Lu}\p{Co}]\p{Ll}*){1,2}) $)");
  static const Pattern heir("\\b" + first_names + R"( (?:\p{Lu}\. )?\p{Lu}\p{L}+,? $)");
  static const Pattern initial(R"(^\. (?!(?:The|He|She|It|His|Her|In)\b)\p{Lu})");
  // Within a sentence, "Mary I" is mostly two words, as in "I promised Mary I went".
  static const Pattern introduced(
      R"((?:^|[,(\d] ?|\b(?:[Oo]f|[Bb]y|[Uu]nder|and|King|Queen|Pope|Emperor|Tsar) ))"
      R"((?:\p{Lu}\p{Ll}+ ){1,2}$)");
  static const Pattern closes(R"(^(?:[.,;:)]|'s\b| of\b))");
  if (numeral.size() == 1 && place.precedes(initial)) return false;
  if (numeral == "II" || numeral == "III" || numeral == "IV") {
    if (place.follows(heir)) return true;
  }
  if (!place.follows(ruler) || numeral.find_first_not_of("IVX") != std::string_view::npos)
    return false;
  return numeral != "I" || (may_be_one(place) && (place.after.empty() || place.precedes(closes) ||
                                                  place.follows(introduced)));
}

bool numbers_a_thing(std::string_view numeral, const Surroundings& place) {
  static const Pattern long_series(R"((?i)\b(?:chapter|psalm|sonnet|canto|super bowl) $)");
  static const std::string labels =
      "(?:Chapter|Part|Act|Scene|Book|Volume|Section|Article|Title|Annex|Schedule|Phase|Stage|Type"
      "|Class|Grade|Level|Tier|Category|Division|Episode|Series|Table|Figure|Plate|Canto|Psalm"
      "|Sonnet|Lesson|Number|World War|Super Bowl|Vatican|Saturn)s? $";
  static const Pattern label("\\b" + labels);
  static const Pattern label_in_any_case("(?i)\\b" + labels);
  static const Pattern closes(R"(^(?:[.,;:)]| (?:of|and II|or II|diabetes|errors?|trials?)\b))");
  static const Pattern name(R"([\p{L}\p{N},] [\p{Lu}\p{Co}]\p{L}* $)"
                            R"(|^(?!(?:An?|The) )\p{Lu}\p{L}+ $|\b[IVX]+(?:,| and| or| to) $)");
  const bool is_small = numeral.find_first_not_of("IVXivx") == std::string_view::npos;
  const bool is_lower_case = numeral.front() >= 'a';

  if (numeral == "I") {
    const bool is_closed = place.after.empty() || place.precedes(closes);
    static const Pattern heading_label(R"(^(?:CHAPTER|PART|ACT|SCENE|BOOK|VOLUME|ARTICLE) $)");
    return place.follows(heading_label) ||
           (may_be_one(place) && place.follows(is_closed ? label_in_any_case : label));
  }
  // "Appendix C", "Part D" and "type x" are letters.
  if (numeral.size() == 1) return is_small && !is_lower_case && place.follows(label_in_any_case);
  static const Pattern item_start(R"((?:[;:]|; and|; or) $)");
  static const Pattern item_end(R"(^[.)](?: \p{L}|$))");
  if (is_small && (place.before.empty() || place.follows(item_start)) && place.precedes(item_end))
    return true;
  if (place.follows(is_small ? label_in_any_case : long_series)) return true;
  // On their own, these are as often a drip, an editor, a Greek letter or a blank to fill in.
  if (numeral == "IV" || numeral == "VI" || numeral == "XI" || numeral == "XX" ||
      numeral == "XXX") {
    return numeral != "XXX" && numeral != "XX" && place.follows(name);
  }
  return is_lower_case
             ? numeral == "ii" || numeral == "iii" || numeral == "vii" || numeral == "viii"
             : is_small || numeral.size() >= 5;
}

/// "I.V", since eSpeak NG would say "Roman four".
std::string as_letters(std::string_view numeral) {
  std::string letters;
  for (const char letter : numeral)
    letters.append(letters.empty() ? "" : ".")
        .push_back(letter >= 'a' ? letter - 'a' + 'A' : letter);
  return letters;
}

/// In "(i) …, (ii) …". A lone "(i)" may be the ninth of a list that goes by letters.
std::string with_list_numerals(std::string_view text, const Region& region) {
  static const Pattern item(R"((?<![^\s)])\(([ivx]{1,5})\))");
  static const Pattern longer_item(R"(\([ivx]{2,5}\))");
  if (longer_item.find(text).empty()) return std::string(text);
  return item.replace(text, [&](const Groups& found) {
    const auto value = value_of_numeral(found[1]);
    return value ? '(' + region.cardinal(*value) + ')' : std::string(found[0]);
  });
}

}  // namespace

std::string with_roman_numerals(std::string_view text, const Region& region) {
  static const Pattern numerals(word_start + "(?<!')([IVXLCDM]{1,15}|[ivx]{2,7})" + word_end +
                                R"(|[\x{2160}-\x{217F}]{1,15})");
  const std::string sentence = with_list_numerals(text, region);
  return numerals.replace(sentence, [&](const Groups& found) {
    const std::string numeral = in_ordinary_letters(found[0]);
    const auto value = value_of_numeral(numeral);
    if (!value) return std::string(found[0]);
    const Surroundings place(sentence, found[0]);
    if (numbers_a_person(numeral, place)) return "the " + region.ordinal(*value);
    if (found[1].empty() || numbers_a_thing(numeral, place)) {
      const std::string words = *value > 1000 ? region.year(*value) : region.cardinal(*value);
      return place.set_apart(words);
    }
    const bool is_small = numeral.find_first_not_of("IVXivx") == std::string::npos;
    return is_small ? as_letters(numeral) : numeral;
  });
}

}  // namespace troupe::text::english
