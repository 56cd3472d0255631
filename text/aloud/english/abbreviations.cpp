#include <algorithm>
#include <map>
#include <vector>

#include "text/aloud/english/rules.hpp"
#include "text/aloud/english/spelling.hpp"

namespace troupe::text::english {
namespace {

/// Abbreviations that are known by what stands round them.
class Abbreviations {
 public:
  using Words = std::map<std::string_view, std::string_view>;

  /// `before` and `after` are regular expressions with no groups. What `after` takes is dropped.
  Abbreviations(const std::string& before, Words words, const std::string& after)
      : words_(std::move(words)), pattern_(before + "\\K" + any_of(words_) + after) {}

  std::string write_out(std::string_view text) const {
    return pattern_.replace(text, [&](const Groups& found) {
      const Surroundings place(text, found[0]);
      return place.set_apart(words_.at(found[1]));
    });
  }

 private:
  static std::string any_of(const Words& words) {
    std::string forms;
    for (const auto& [written, said] : words)
      forms.append(forms.empty() ? "" : "|").append("\\Q").append(written).append("\\E");
    return R"((?<![\p{L}\p{N}_./&-])()" + forms + ")";
  }

  Words words_;
  Pattern pattern_;
};

std::vector<Abbreviations> known_abbreviations() {
  const std::string name = R"([\p{Lu}\p{Co}])";
  const std::string next_sentence =
      R"( (?:The|A|An|It|He|She|They|We|I|You|This|That|These|There|In|But|And|All|If|Then)\b)";
  // The dot stays where it also ends the sentence.
  const std::string dot = R"((?:\.(?!["'”’)]*+(?:$|)" + next_sentence + R"())|(?=\.)))";
  const std::string dot_or_none = "(?:" + dot + R"(|(?![\p{L}\p{N}_/-]))(?!\p{L}))";
  const std::string street = R"((?:\d(?:st|nd|rd|th) |(?<=[\p{L}\p{N},] |^)\p{Lu}\p{Ll}+ ))";
  return {
      // "Main St." and "Elm Dr." are told from a saint and a doctor by the name that follows these.
      {street,
       {{"St", "Street"}, {"Dr", "Drive"}},
       "(?=\\.?+(?:" + next_sentence + "|(?! ?" + name + ")))" + dot_or_none},
      {R"(\b\d+ (?:\p{Lu}\p{Ll}+ ){1,2})", {{"St", "Street"}, {"Dr", "Drive"}}, dot_or_none},
      {street,
       {{"Ave", "Avenue"},
        {"Blvd", "Boulevard"},
        {"Rd", "Road"},
        {"Ln", "Lane"},
        {"Hwy", "Highway"}},
       "(?! Maria)" + dot_or_none},
      {"",
       {{"Dr", "Doctor"},
        {"St", "Saint"},
        {"Prof", "Professor"},
        {"Mt", "Mount"},
        {"Ms", "Miz"},
        {"Capt", "Captain"},
        {"Sgt", "Sergeant"},
        {"Lt", "Lieutenant"}},
       "(?:\\.(?= ?" + name + ")|(?= " + name + "))"},
      {"",
       {{"Gen", "General"},
        {"Col", "Colonel"},
        {"Maj", "Major"},
        {"Adm", "Admiral"},
        {"Cpl", "Corporal"},
        {"Cmdr", "Commander"},
        {"Rev", "Reverend"},
        {"Fr", "Father"},
        {"Sen", "Senator"},
        {"Rep", "Representative"},
        {"Gov", "Governor"},
        {"Pres", "President"},
        {"Hon", "Honorable"},
        {"Ft", "Fort"}},
       "\\.(?!" + next_sentence + ")(?= " + name + ")"},
      {"",
       {{"No", "Number"},     {"no", "number"},     {"Nos", "Numbers"},    {"nos", "numbers"},
        {"Fig", "Figure"},    {"fig", "figure"},    {"Figs", "Figures"},   {"Vol", "Volume"},
        {"vol", "volume"},    {"Ch", "Chapter"},    {"ch", "chapter"},     {"Chap", "Chapter"},
        {"Sec", "Section"},   {"Art", "Article"},   {"Eq", "Equation"},    {"eq", "equation"},
        {"p", "page"},        {"pp", "pages"},      {"para", "paragraph"}, {"Apt", "Apartment"},
        {"Ste", "Suite"},     {"Rm", "Room"},       {"ext", "extension"},  {"Ext", "Extension"},
        {"Tel", "Telephone"}, {"tel", "telephone"}, {"Rev", "Revision"},   {"Op", "Opus"},
        {"ver", "version"}},
       R"(\.(?= ?[+(]?\d| [IVX]{2,}\b))"},
      {"", {{"c", "circa"}, {"ca", "circa"}}, R"(\.(?= ?\d{3,4}\b))"},
      {R"((?<=[\p{L}.] ))", {{"v", "versus"}}, "\\.(?= " + name + ")"},
      {"",
       {{"Mr", "Mister"},
        {"Mrs", "Missus"},
        {"vs", "versus"},
        {"Vs", "Versus"},
        {"e.g", "for example"},
        {"E.g", "For example"},
        {"i.e", "that is"},
        {"I.e", "That is"},
        {"approx", "approximately"},
        {"Approx", "Approximately"},
        {"a.k.a", "also known as"},
        {"w.r.t", "with respect to"},
        {"w/o", "without"}},
       R"((?:\.(?![a-z])|(?![\p{L}\p{N}_/.-])))"},
      {"",
       {{"cf", "compare"},
        {"Cf", "Compare"},
        {"viz", "namely"},
        {"eg", "for example"},
        {"ie", "that is"},
        {"incl", "including"},
        {"excl", "excluding"},
        {"esp", "especially"}},
       R"(\.(?=,? ))"},
      {"", {{"w/", "with"}}, "(?= )"},
      {"",
       {{"etc", "et cetera"},
        {"Etc", "Et cetera"},
        {"Jr", "Junior"},
        {"Inc", "Incorporated"},
        {"Ltd", "Limited"},
        {"Bros", "Brothers"},
        {"Dept", "Department"},
        {"dept", "department"},
        {"govt", "government"}},
       dot_or_none},
      {R"((?<=[\p{L},&] ))",
       {{"Sr", "Senior"}, {"Corp", "Corporation"}, {"Co", "Company"}, {"et al", "and others"}},
       dot + R"((?!\p{L}))"}};
}

/// Such as "ann@example.org" or "notes.txt".
std::string with_addresses(std::string_view text) {
  static const Pattern at(R"((?<=[\p{L}\p{N}])@(?=[\p{L}\p{N}-]{1,63}+\.\p{L}))");
  // "Ph.D." and "a.m." have no such dot, and "end.The" only lacks a space.
  static const Pattern dot(
      R"((?:(?<=[\p{L}\p{N}])\.(?=[a-z][a-z\d])|(?<=[\p{L}_]{3})\.(?=[a-z]))(?<![ap]\.(?=m\b)))");
  return dot.substitute(at.substitute(text, " at "), " dot ");
}

}  // namespace

std::string with_abbreviations(std::string_view text) {
  static const std::vector<Abbreviations> kinds = known_abbreviations();
  std::string words(text);
  for (const Abbreviations& kind : kinds) words = kind.write_out(words);
  return with_addresses(words);
}

}  // namespace troupe::text::english
