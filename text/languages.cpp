#include <algorithm>
#include <span>
#include <string>
#include <string_view>

#include "base/ascii.hpp"
#include "text/utf8.hpp"
#include "troupe/transcription.hpp"

namespace troupe {
namespace {

struct Language {
  std::string_view code;
  std::string_view name;
};

/// Whisper's languages, with its own codes and names. Only large-v3 and later have "yue".
constexpr Language languages[] = {
    {"af", "afrikaans"},      {"am", "amharic"},     {"ar", "arabic"},
    {"as", "assamese"},       {"az", "azerbaijani"}, {"ba", "bashkir"},
    {"be", "belarusian"},     {"bg", "bulgarian"},   {"bn", "bengali"},
    {"bo", "tibetan"},        {"br", "breton"},      {"bs", "bosnian"},
    {"ca", "catalan"},        {"cs", "czech"},       {"cy", "welsh"},
    {"da", "danish"},         {"de", "german"},      {"el", "greek"},
    {"en", "english"},        {"es", "spanish"},     {"et", "estonian"},
    {"eu", "basque"},         {"fa", "persian"},     {"fi", "finnish"},
    {"fo", "faroese"},        {"fr", "french"},      {"gl", "galician"},
    {"gu", "gujarati"},       {"ha", "hausa"},       {"haw", "hawaiian"},
    {"he", "hebrew"},         {"hi", "hindi"},       {"hr", "croatian"},
    {"ht", "haitian creole"}, {"hu", "hungarian"},   {"hy", "armenian"},
    {"id", "indonesian"},     {"is", "icelandic"},   {"it", "italian"},
    {"ja", "japanese"},       {"jw", "javanese"},    {"ka", "georgian"},
    {"kk", "kazakh"},         {"km", "khmer"},       {"kn", "kannada"},
    {"ko", "korean"},         {"la", "latin"},       {"lb", "luxembourgish"},
    {"ln", "lingala"},        {"lo", "lao"},         {"lt", "lithuanian"},
    {"lv", "latvian"},        {"mg", "malagasy"},    {"mi", "maori"},
    {"mk", "macedonian"},     {"ml", "malayalam"},   {"mn", "mongolian"},
    {"mr", "marathi"},        {"ms", "malay"},       {"mt", "maltese"},
    {"my", "myanmar"},        {"ne", "nepali"},      {"nl", "dutch"},
    {"nn", "nynorsk"},        {"no", "norwegian"},   {"oc", "occitan"},
    {"pa", "punjabi"},        {"pl", "polish"},      {"ps", "pashto"},
    {"pt", "portuguese"},     {"ro", "romanian"},    {"ru", "russian"},
    {"sa", "sanskrit"},       {"sd", "sindhi"},      {"si", "sinhala"},
    {"sk", "slovak"},         {"sl", "slovenian"},   {"sn", "shona"},
    {"so", "somali"},         {"sq", "albanian"},    {"sr", "serbian"},
    {"su", "sundanese"},      {"sv", "swedish"},     {"sw", "swahili"},
    {"ta", "tamil"},          {"te", "telugu"},      {"tg", "tajik"},
    {"th", "thai"},           {"tk", "turkmen"},     {"tl", "tagalog"},
    {"tr", "turkish"},        {"tt", "tatar"},       {"uk", "ukrainian"},
    {"ur", "urdu"},           {"uz", "uzbek"},       {"vi", "vietnamese"},
    {"yi", "yiddish"},        {"yo", "yoruba"},      {"yue", "cantonese"},
    {"zh", "chinese"},
};

/// Other names, and codes that are older or newer than Whisper's.
constexpr Language aliases[] = {
    {"bn", "bangla"},    {"ca", "valencian"}, {"es", "castilian"},
    {"fa", "farsi"},     {"he", "iw"},        {"ht", "haitian"},
    {"id", "in"},        {"jw", "jv"},        {"lb", "letzeburgesch"},
    {"my", "burmese"},   {"nl", "flemish"},   {"no", "nb"},
    {"pa", "panjabi"},   {"ps", "pushto"},    {"ro", "mo"},
    {"ro", "moldavian"}, {"ro", "moldovan"},  {"si", "sinhalese"},
    {"sl", "slovene"},   {"tl", "fil"},       {"tl", "filipino"},
    {"yi", "ji"},        {"zh", "cmn"},       {"zh", "mandarin"},
};

/// How much of an unknown language an error repeats.
constexpr std::size_t max_quoted_bytes = 40;

const Language* find_language(std::span<const Language> table, std::string_view word) {
  const auto found = std::ranges::find_if(
      table, [&](const Language& entry) { return entry.code == word || entry.name == word; });
  return found == table.end() ? nullptr : &*found;
}

}  // namespace

std::string language_code(std::string_view language) {
  const std::string tag = base::lower_case(base::trimmed(language));
  if (tag.empty() || tag == "auto") return {};
  const std::string_view base = std::string_view(tag).substr(0, tag.find_first_of("-_"));
  if (const auto* found = find_language(languages, base)) return std::string(found->code);
  if (const auto* found = find_language(aliases, base)) return std::string(found->code);

  std::string message = "unknown language \"" +
                        text::valid_utf8(language.substr(0, max_quoted_bytes)) +
                        "\"; use auto, a name such as english, or one of these codes:";
  for (const Language& entry : languages) message.append(" ").append(entry.code);
  throw Error(ErrorCode::invalid_input, message);
}

std::vector<std::string> language_codes() {
  std::vector<std::string> codes;
  for (const Language& entry : languages) codes.emplace_back(entry.code);
  return codes;
}

std::string language_name(std::string_view code) {
  const auto* found = std::ranges::find(languages, code, &Language::code);
  return found == std::end(languages) ? std::string() : std::string(found->name);
}

}  // namespace troupe
